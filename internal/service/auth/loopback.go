package auth

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// ListenLoopback listens on an address, which must be a loopback one.
func ListenLoopback(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, flake.Errorf(flake.ErrInvalid, "%q is not an address to listen on: give a host and a port, such as 127.0.0.1:8080", address)
	}
	if !isLoopback(host) {
		return nil, flake.Errorf(flake.ErrInvalid, "refusing to listen on %s: with no authentication, it serves this machine only. Run `inquest admin setup` first, or add --auth, or use 127.0.0.1:%s", address, port)
	}
	if strings.EqualFold(host, "localhost") { // whatever a resolver would make of it
		host = "127.0.0.1"
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w: choose another port", err)
	}
	return listener, nil
}

// ListenPreferring listens on a port of 127.0.0.1 if it is free, else on any.
func ListenPreferring(ctx context.Context, port int) (net.Listener, error) {
	if listener, err := ListenLoopback(ctx, fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
		return listener, nil
	}
	return ListenLoopback(ctx, "127.0.0.1:0")
}

// CheckLoopback refuses a foreign Host, which is how DNS rebinding shows, and an Origin
// other than the server's own, which is how a cross-site request does.
func CheckLoopback(r *http.Request) error {
	switch origin := r.Header.Get("Origin"); {
	case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
		return flake.Errorf(flake.ErrForbidden, "the Host header names another machine: use 127.0.0.1 or localhost")
	case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
		return flake.Errorf(flake.ErrForbidden, "the Origin header names another site, and cross-site requests are refused")
	default:
		return nil
	}
}

// GuardLoopback answers the requests that CheckLoopback refuses.
func GuardLoopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := CheckLoopback(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
