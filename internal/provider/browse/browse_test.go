package browse

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
)

// The tests of addresses only look at them. The others connect to their own loopback server.

func TestOnlyAnExactHostOverHTTPSIsAllowed(t *testing.T) {
	for address, want := range map[string]bool{
		"https://docs.example/a?b": true, "https://DOCS.example": true,
		"http://docs.example/": false, "https://docs.example:8443/": false, "https://a.docs.example/": false, "https://docs.example.other.example/": false,
		"https://docs.example@other.example/": false, "https://me@docs.example/": false, "https://other.example/docs.example": false,
		"https://localhost/": false, "https://127.0.0.1/": false, "https://wiki.internal/": false, "docs.example": false,
	} {
		if got := Allowed(address, []string{"docs.example", "localhost", "127.0.0.1", "wiki.internal"}); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}

func TestWhichAddressesArePublic(t *testing.T) {
	for addresses, want := range map[string]bool{
		"8.8.4.4 ::ffff:8.8.4.4 2606:4700::1": true,
		"127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255": false,
		":: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1":                         false,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := isPublic(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s: got %t", address, got)
			}
		}
	}
}

func reason(err error) string {
	if failure, ok := errors.AsType[*provider.Error](err); ok {
		return failure.Reason
	}
	return ""
}

func TestANameThatResolvesToLoopbackIsNotConnectedTo(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	defer server.Close()
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		if _, err := NewDirect(provider.Settings{}).Fetch(t.Context(), address); reason(err) != "page_refused" || connections.Load() > 0 {
			t.Errorf("%s: got %v, after %d connections", address, err, connections.Load())
		}
	}
}

func TestAPlainFetchIsBounded(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/page", http.StatusFound)
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/private":
			w.WriteHeader(http.StatusForbidden)
		case "/large":
			_, _ = w.Write(make([]byte, largestPage+1))
		case "/slow":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			_, _ = w.Write([]byte("page"))
		}
	}))
	defer server.Close()

	for path, want := range map[string]struct {
		result   string
		requests int32
	}{"/page": {"page", 1}, "/moved": {"page_refused", 1}, "/private": {"page_refused", 1}, "/large": {"page_refused", 1}, "/busy": {"provider_http_error", 3}, "/slow": {"provider_timeout", 1}} {
		settings := provider.Settings{}
		if path == "/slow" {
			settings.Timeout = 2 * time.Second
		}
		// Past the guard, to this test's own server, whatever the name.
		direct := NewDirect(settings)
		direct.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
		direct.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		}
		requests.Store(0)
		page, err := direct.Fetch(t.Context(), server.URL+path)
		if err != nil {
			page = []byte(reason(err))
		}
		if string(page) != want.result || requests.Load() != want.requests {
			t.Errorf("%s: got %.20s (%v) from %d requests", path, page, err, requests.Load())
		}
	}
}
