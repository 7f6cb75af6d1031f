package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
)

// A cgiAnswer is what a CGI program printed, taken apart.
type cgiAnswer struct {
	status int
	header http.Header
	body   []byte
}

func plainAnswer(status int, text []byte) cgiAnswer {
	return cgiAnswer{status, http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, text}
}

func parseCGI(output []byte) (cgiAnswer, error) {
	rest := bufio.NewReader(bytes.NewReader(output))
	fields, err := textproto.NewReader(rest).ReadMIMEHeader()
	if err != nil {
		return cgiAnswer{}, err
	}
	answer := cgiAnswer{status: http.StatusOK, header: http.Header(fields)}
	if status := fields.Get("Status"); status != "" {
		code, _, _ := strings.Cut(status, " ")
		if answer.status, err = strconv.Atoi(code); err != nil || answer.status < 200 || answer.status > 599 {
			return cgiAnswer{}, fmt.Errorf("%q is no HTTP status", status)
		}
	}
	fields.Del("Status")
	answer.body, err = io.ReadAll(rest)
	return answer, err
}
