package cloudflare

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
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

// Request is a call of the account's Workers API that is safe to repeat.
// There are seven in all, for which Cloudflare's SDK would add 68,000 lines to every first build.
type Request struct {
	Method string
	// Path follows accounts/ID/workers/, and may have a query. Names in it are already escaped.
	Path   string
	Header http.Header
	Body   []byte
	// Result, if not nil, is where the answer's result is decoded to.
	Result any
	// File, if not nil, gets an answer that has no envelope, as a profile has none.
	File *[]byte
	// Judge, if not nil, is told how each try ended. It returns true if no other try should follow a failure.
	Judge func(err error) (final bool)
}

// PostJSON returns a request that posts fields as JSON.
func PostJSON(path string, fields map[string]any) Request {
	body, _ := json.Marshal(fields) // Strings, numbers and booleans always can be.
	header := http.Header{"Content-Type": {"application/json"}}
	return Request{Method: http.MethodPost, Path: path, Header: header, Body: body}
}

// Call makes a request, and tries again after a passing failure. It may be called from several goroutines.
func (c *Client) Call(ctx context.Context, request Request) error {
	// A deployment makes a handful of calls, so each has a budget of its own that it cannot use up.
	return c.callWithin(ctx, &budget{calls: rateLimitedTries}, request)
}

func (c *Client) callWithin(ctx context.Context, within *budget, request Request) error {
	var final error
	err := c.persist(ctx, within, func() error {
		err := c.try(ctx, request)
		if request.Judge != nil && request.Judge(err) {
			final = err
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return final
}

func (c *Client) try(ctx context.Context, request Request) error {
	const mostBytes = 128 << 20
	path := "accounts/" + url.PathEscape(c.account) + "/workers/" + request.Path
	response, err := c.send(ctx, request.Method, path, request.Header, request.Body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	if err != nil {
		return c.unreachable(err)
	}
	return c.readAnswer(request, response, text)
}

// send makes one request with the token, of a path under the base URL.
func (c *Client) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, c.fail(nil, err.Error())
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("User-Agent", "roomscope")
	maps.Copy(request.Header, header)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	return response, nil
}

// readAnswer turns every answer that is not a success into a Refusal, even HTTP 200 with success:false.
// Two successes have no envelope: a file, and the empty answer to a delete.
func (c *Client) readAnswer(request Request, response *http.Response, text []byte) error {
	var answer struct {
		envelope
		Success bool
		Result  json.RawMessage
	}
	hasEnvelope := json.Unmarshal(text, &answer) == nil
	if response.StatusCode < http.StatusMultipleChoices {
		switch {
		case request.File != nil && !hasEnvelope:
			*request.File = text
			return nil
		case request.Method == http.MethodDelete && len(text) == 0:
			return nil
		case answer.Success && request.Result == nil:
			return nil
		case answer.Success:
			if err := json.Unmarshal(answer.Result, request.Result); err != nil {
				return c.fail(errPassing, "Cloudflare's answer cannot be read: "+err.Error())
			}
			return nil
		}
	}
	refused := &Refusal{Status: response.StatusCode, cause: c.refusal(response, answer.envelope)}
	if len(answer.Errors) > 0 {
		refused.Code = answer.Errors[0].Code
	}
	return refused
}
