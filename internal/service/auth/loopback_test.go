package auth_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
)

func TestGuard(t *testing.T) {
	guarded := auth.GuardLoopback(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{"127.0.0.1:8230", "", http.StatusOK},
		{"[::1]:8230", "", http.StatusOK},
		{"localhost:8230", "http://localhost:8230", http.StatusOK},
		{"rebound.example:8230", "", http.StatusForbidden},
		{"localhost.example", "", http.StatusForbidden},
		{"", "", http.StatusForbidden},
		{"localhost:8230", "http://site.example", http.StatusForbidden},
		{"localhost:8230", "http://localhost:3000", http.StatusForbidden},
		{"localhost:8230", "null", http.StatusForbidden},
	} {
		request, reply := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		if guarded.ServeHTTP(reply, request); reply.Code != c.want {
			t.Errorf("Host %q, Origin %q: got %d", c.host, c.origin, reply.Code)
		}
	}
}

func TestListensOnLoopbackOnly(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "host.example:0", "8230"} {
		if _, err := auth.ListenLoopback(t.Context(), address); !errors.Is(err, flake.ErrInvalid) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestABusyPortGivesWayToAnother(t *testing.T) {
	first, err := auth.ListenLoopback(t.Context(), "localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	second, err := auth.ListenPreferring(t.Context(), first.Addr().(*net.TCPAddr).Port)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if !second.Addr().(*net.TCPAddr).IP.IsLoopback() {
		t.Errorf("listening on %s", second.Addr())
	}
}
