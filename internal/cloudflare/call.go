package cloudflare

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/cloudflare/cloudflare-go/v7/option"
)

// Refusal is an answer of the REST API that is not a success.
type Refusal struct {
	Status int
	// Code is that of Cloudflare's first error, or 0.
	Code  int
	cause error
}

func (r *Refusal) Error() string { return r.cause.Error() }
func (r *Refusal) Unwrap() error { return r.cause }

// BaseURL is where the API is.
func (c *Client) BaseURL() string { return c.baseURL }

// Request is one use of the SDK. It builds its own service from the options,
// so that only programs that deploy link the SDK's largest package.
type Request func(account string, options []option.RequestOption) error

// Call makes a request that is safe to repeat. It may be called from several goroutines.
func (c *Client) Call(ctx context.Context, request Request) error {
	// A deployment makes a handful of calls, so each has a budget of its own that it cannot use up.
	return c.callWithin(ctx, &budget{calls: rateLimitedTries}, request)
}

func (c *Client) callWithin(ctx context.Context, within *budget, request Request) error {
	// By itself a service has no base URL, and retries every method with waits that have no cap.
	options := []option.RequestOption{
		option.WithBaseURL(c.baseURL), option.WithAPIToken(c.token), option.WithHTTPClient(c.http),
		option.WithMaxRetries(0), option.WithMiddleware(c.requireSuccess),
	}
	return c.persist(ctx, within, func() error {
		err := request(c.account, options)
		if err == nil {
			return nil
		}
		if refused, ok := errors.AsType[*Refusal](err); ok {
			return refused
		}
		return c.unreachable(err)
	})
}

// requireSuccess turns every answer that is not a success into a Refusal, even HTTP 200 with success:false,
// which the SDK lets through. Two successes have no envelope: a profile, and the empty answer to a delete.
func (c *Client) requireSuccess(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	const mostBytes = 128 << 20
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	if err != nil {
		return nil, err
	}
	accepted := *response
	if len(text) == 0 && request.Method == http.MethodDelete {
		text = []byte(`{"success":true}`)
		accepted.Header = http.Header{"Content-Type": {"application/json"}}
	}
	var verdict struct {
		Success bool
		Errors  []struct{ Code int }
	}
	isFile := json.Unmarshal(text, &verdict) != nil && strings.HasSuffix(request.URL.Path, "/profile")
	if response.StatusCode < http.StatusMultipleChoices && (verdict.Success || isFile) {
		accepted.Body = io.NopCloser(bytes.NewReader(text))
		return &accepted, nil
	}
	var said envelope
	_ = json.Unmarshal(text, &said) // An error page from a proxy is not JSON, and its status is enough.
	refused := &Refusal{Status: response.StatusCode, cause: c.refusal(response, said)}
	if len(verdict.Errors) > 0 {
		refused.Code = verdict.Errors[0].Code
	}
	return nil, refused
}
