package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

// Handler serves the tools over HTTP, for the project and org that the URL's query names.
// It keeps no session: any replica can answer, and a revoked token stops at once.
func Handler(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := admit(api, r)
		if err != nil {
			refuse(w, err)
			return
		}
		server := tools{open: func(context.Context) (*client.Client, func(), error) { return c, func() {}, nil }}.server()
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: 1 << 20,
			// The API has just judged the Host header. The SDK's check would refuse a proxy on the same machine.
			DisableLocalhostProtection: true,
		}).ServeHTTP(w, r)
	})
}

// admit returns a client that acts as the caller, if the API knows them.
func admit(api http.Handler, r *http.Request) (*client.Client, error) {
	api, query := asCaller(api, r), r.URL.Query()
	connect := func(project string) (*client.Client, error) {
		c, err := client.InProcess(api, cmp.Or(query.Get("project"), project, flake.DefaultProject))
		c.Actor, c.Org = "mcp", query.Get("org")
		return c, err
	}
	c, err := connect("")
	if err != nil {
		return nil, err
	}
	caller, err := c.WhoAmI(r.Context())
	if err != nil {
		return nil, err
	}
	return connect(caller.Project)
}

// asCaller is the API, called with all by which it would judge the request. A cookie
// is not passed on, so no page can use a browser's session here.
func asCaller(api http.Handler, r *http.Request) http.Handler {
	var turn sync.Mutex // the calls of a batch share the request's line in the log
	return http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		call.Host = r.Host
		for _, name := range []string{"Authorization", "Origin", "Sec-Fetch-Site"} {
			call.Header[name] = r.Header[name]
		}
		turn.Lock()
		defer turn.Unlock()
		api.ServeHTTP(w, call)
	})
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		status = refusal.Status
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="inquest"`)
	}
	http.Error(w, err.Error(), status)
}
