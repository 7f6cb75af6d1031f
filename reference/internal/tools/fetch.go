package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/permit"
)

const (
	fetchTimeout = 30 * time.Second
	maxRedirects = 5
)

// Fetch returns the start of a web page, if the gate allows the call with that id. The consent is for one
// origin, so a redirect to another is not followed.
func (b *Box) Fetch(ctx context.Context, id, address string) (string, error) {
	page, err := url.Parse(address)
	if err != nil || page.Host == "" || page.Scheme != "http" && page.Scheme != "https" {
		return "", errors.New("refused: that is no http(s) URL")
	}
	if err := b.mayConnect(page.Hostname()); err != nil {
		return "", err
	}
	client := &http.Client{Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if (next.URL.Scheme != page.Scheme || next.URL.Host != page.Host) && !b.Faults.On(fault.RuleSkipsRedirect) || len(via) > maxRedirects {
			return fmt.Errorf("refused: the page redirects to %s", next.URL)
		}
		return nil
	}}
	return b.Gate.Do(ctx, permit.Action{Kind: permit.Fetch, Subject: address, CallID: id}, func(ctx context.Context) (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return "", err
		}
		response, err := client.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(io.LimitReader(response.Body, maxFileBytes))
		return response.Status + "\n" + string(body), err
	})
}
