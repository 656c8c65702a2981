package client

import (
	"bytes"
	"io"
	"net/http"
)

// handlerTransport answers requests with a handler. It streams the request, and
// holds the reply in memory.
type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(req *http.Request) (response *http.Response, _ error) {
	req = req.Clone(req.Context())
	if req.Body == nil {
		req.Body = http.NoBody
	}
	defer req.Body.Close()
	w := &recorder{response: http.Response{StatusCode: http.StatusOK, Header: http.Header{}}}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // it is a value, and never wrapped
			response = &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(cutOff{})}
		} else if cause != nil {
			panic(cause)
		}
	}()
	t.handler.ServeHTTP(w, req)
	w.response.Status, w.response.Body = http.StatusText(w.response.StatusCode), io.NopCloser(&w.Buffer)
	return &w.response, nil
}

// cutOff is the body of a reply that its handler gave up on.
type cutOff struct{}

func (cutOff) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

type recorder struct {
	bytes.Buffer
	response http.Response
}

func (r *recorder) Header() http.Header    { return r.response.Header }
func (r *recorder) WriteHeader(status int) { r.response.StatusCode = status }
