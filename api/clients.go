package api

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

//go:embed install.sh
var installScript string

func (s *server) clientRoutes() {
	op := get("/v1/clients/{name}", "get-client", "Download inquest-ci, its SHA256SUMS, or install.sh, which fetches and checks it")
	op.Responses = binary("application/octet-stream")
	route(s, public, op, s.client)
}

type clientRequest struct {
	Name string `path:"name" doc:"SHA256SUMS, install.sh, or a name that the first lists, such as inquest-ci-linux-amd64."`
}

// offered is the programs that a server has to give, by name.
type offered struct {
	paths map[string]string
	sums  string
}

// findClients takes a release's files from a folder, and a plain inquest-ci as this platform's.
func findClients(dir string) offered {
	o := offered{paths: map[string]string{}}
	entries, _ := os.ReadDir(dir) // then there is none to offer
	for _, entry := range entries {
		name := entry.Name()
		if plain := strings.TrimSuffix(name, ".exe"); plain == "inquest-ci" {
			name = plain + "-" + runtime.GOOS + "-" + runtime.GOARCH + strings.TrimPrefix(name, plain)
		}
		if !clientName.MatchString(name) || o.paths[name] != "" {
			continue
		}
		if program, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			o.paths[name] = filepath.Join(dir, entry.Name())
			o.sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(program), name)
		}
	}
	return o
}

var clientName = lazy.Compile(`^inquest-ci-[a-z]+-[a-z0-9]+(?:\.exe)?$`)

func (s *server) client(_ context.Context, in *clientRequest) (*huma.StreamResponse, error) {
	clients := s.clients()
	var content io.ReadCloser
	switch path := clients.paths[in.Name]; {
	case len(clients.paths) == 0:
		return nil, flake.Errorf(flake.ErrNotFound, "this server has no inquest-ci to offer: put those of `make dist` beside inquest, or in INQUEST_CLIENTS_DIR")
	case in.Name == "SHA256SUMS":
		content = io.NopCloser(strings.NewReader(clients.sums))
	case in.Name == "install.sh":
		content = io.NopCloser(strings.NewReader(installScript))
	case path == "":
		return nil, flake.Errorf(flake.ErrNotFound, "this server has no %q: /v1/clients/SHA256SUMS lists what it has", in.Name)
	default:
		var err error
		if content, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		defer content.Close()
		reply.SetHeader("Content-Type", "application/octet-stream")
		_, _ = io.Copy(reply.BodyWriter(), content) // one that is cut off fails its checksum
	}}, nil
}
