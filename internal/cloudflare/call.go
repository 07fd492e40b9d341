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

// Call makes a request that is safe to repeat, through a service that the caller builds from the options,
// so that only programs that deploy link the SDK's largest package. It may be called from several goroutines.
func (c *Client) Call(ctx context.Context, request func(account string, options []option.RequestOption) error) error {
	options := []option.RequestOption{
		option.WithBaseURL(c.baseURL), option.WithAPIToken(c.token), option.WithHTTPClient(c.http),
		option.WithMaxRetries(0), option.WithMiddleware(c.requireSuccessOrFile),
	}
	// A deployment makes a handful of calls, so they are not counted.
	return c.persist(ctx, &budget{calls: rateLimitedTries}, func() error {
		err := request(c.account, options)
		if refused, ok := errors.AsType[*Refusal](err); ok {
			return refused
		} else if err != nil {
			return c.unreachable(err)
		}
		return nil
	})
}

// requireSuccessOrFile also lets through the answers with no envelope: a profile, and the empty one to a delete.
func (c *Client) requireSuccessOrFile(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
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
		text, accepted.Header = []byte(`{"success":true}`), http.Header{"Content-Type": {"application/json"}}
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
	_ = json.Unmarshal(text, &said) // A proxy's page has only its status to tell.
	refused := &Refusal{Status: response.StatusCode, cause: c.refusal(response, said)}
	if len(verdict.Errors) > 0 {
		refused.Code = verdict.Errors[0].Code
	}
	return nil, refused
}
