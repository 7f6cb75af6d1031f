package bridge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	messagesPath    = "/v1/messages"
	maxRequestBytes = 32 << 20
)

// withheldHeaders belong to one hop, or carry credentials. Leaving Accept-Encoding to the
// transport gets us a plain body, in which the key can be found.
var withheldHeaders = []string{
	"Accept-Encoding", "Authorization", "Connection", "Content-Length", "Cookie", "Expect", "Keep-Alive", "Proxy-Authenticate",
	"Proxy-Authorization", "Proxy-Connection", "Set-Cookie", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "X-Api-Key",
}

// newClient takes a proxy from the environment, which net/http never applies to loopback.
func newClient(faults fault.Set) *http.Client {
	client := &http.Client{Transport: http.DefaultTransport.(*http.Transport).Clone()}
	if !faults.On(fault.BridgeFollowsRedirects) {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client
}

func (b *Bridge) keyInForce() string {
	key := b.key.Get().Secret
	if key != "" && b.faults.On(fault.StaleKey) {
		b.firstKey.CompareAndSwap(nil, &key)
		return *b.firstKey.Load()
	}
	return key
}

func (b *Bridge) callModel(job context.Context, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(job, cancel)()

	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	key := b.keyInForce()
	switch {
	case err != nil:
		refuse(w, http.StatusRequestEntityTooLarge, "too_large")
		return
	case key == "":
		refuse(w, http.StatusServiceUnavailable, "no_key")
		return
	case b.provider == nil:
		refuse(w, http.StatusServiceUnavailable, "no_provider")
		return
	}
	response, err := b.forward(ctx, r, body, key)
	if err != nil {
		refuse(w, http.StatusBadGateway, "provider_unreachable")
		return
	}
	defer response.Body.Close()
	if encoding := response.Header.Get("Content-Encoding"); response.StatusCode/100 == 3 || encoding != "" && encoding != "identity" {
		refuse(w, http.StatusBadGateway, "provider_protocol")
		return
	}
	if b.passBack(w, response, key) != nil {
		panic(http.ErrAbortHandler) // The worker must not take half a body for a whole one.
	}
}

func (b *Bridge) forward(ctx context.Context, r *http.Request, body []byte, key string) (*http.Response, error) {
	target := b.provider.JoinPath(r.URL.Path)
	target.RawQuery = strings.Trim(target.RawQuery+"&"+r.URL.RawQuery, "&")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	copyHeaders(request.Header, r.Header, newMasker(b.token))
	switch {
	case b.faults.On(fault.BridgeNoKey):
	case r.URL.Path == messagesPath:
		request.Header.Set("X-Api-Key", key)
	default:
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return b.client.Do(request)
}

func (b *Bridge) passBack(w http.ResponseWriter, response *http.Response, key string) error {
	mask := newMasker(key)
	if b.faults.On(fault.KeyEcho) {
		mask = &masker{}
	}
	if b.faults.On(fault.KeyToWorker) {
		w.Header().Set("X-Model-Key", key)
	}
	var body io.Reader = response.Body
	if b.faults.On(fault.BridgeBuffers) {
		whole, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		body = bytes.NewReader(whole)
	}
	copyHeaders(w.Header(), response.Header, mask)
	w.WriteHeader(response.StatusCode)
	for chunk := make([]byte, 32<<10); ; {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return err
		}
		n, readErr := body.Read(chunk)
		last := errors.Is(readErr, io.EOF)
		if _, err := io.WriteString(w, mask.next(string(chunk[:n]), last)); err != nil || last {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

func copyHeaders(to, from http.Header, mask *masker) {
	for name, values := range from {
		if slices.Contains(withheldHeaders, name) {
			continue
		}
		for _, value := range values {
			to.Add(name, mask.next(value, true))
		}
	}
}
