package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/provider"
)

// Artifact is a file that a run has left. GitHub does not say which job or attempt did.
type Artifact struct {
	ID, Bytes int64
	Name      string
	CreatedAt time.Time
	Expired   bool
}

// The errors that concern only one artifact.
var (
	ErrExpired     = errors.New("the artifact has expired, or has been deleted")
	ErrUndelivered = errors.New("cannot download it")
)

// Artifacts lists a run's.
func (a *Actions) Artifacts(ctx context.Context, run WorkflowRun) (artifacts []Artifact, err error) {
	for options := (&github.ListOptions{Page: 1, PerPage: fullPage}); options.Page != 0; {
		page, next, err := paged(ctx, a, fmt.Sprintf("list the artifacts of run %d", run.ID), func(ctx context.Context) (*github.ArtifactList, *github.Response, error) {
			return orNothing(a.client.api.Actions.ListWorkflowRunArtifacts(ctx, a.Owner, a.Name, run.ID, options))
		})
		if err != nil {
			return nil, err
		}
		for _, found := range page.GetArtifacts() {
			artifacts = append(artifacts, Artifact{found.GetID(), found.GetSizeInBytes(), found.GetName(), found.GetCreatedAt().Time, found.GetExpired()})
		}
		options.Page = next
	}
	return artifacts, nil
}

// Download replaces a file's content with an artifact's first bytes, up to a limit.
// That is a zip, or a single file as it was uploaded.
func (a *Actions) Download(ctx context.Context, artifact Artifact, file *os.File, limit int64) error {
	storage := provider.Caller{Name: "GitHub's storage", Settings: provider.Settings{Timeout: 15 * time.Minute, Tries: 1}}
	for tries := uint(1); ; tries++ {
		address, err := a.locate(ctx, artifact) // for each try, as it lasts a minute
		if err != nil {
			return err
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		size, err := provider.Call(ctx, storage, func(ctx context.Context) (int64, error) {
			// The address is signed. Storage must not see the token, and may refuse a request that has it.
			reply, err := provider.Request{Method: http.MethodGet, URL: address.String(), Refine: provider.OnlyStatus}.Open(ctx)
			if err != nil {
				return 0, err
			}
			defer reply.Body.Close()
			return io.Copy(file, io.LimitReader(reply.Body, limit))
		})
		switch {
		case err == nil:
			return file.Truncate(size)
		case ctx.Err() != nil:
			return ctx.Err()
		case tries >= a.client.caller.Tries:
			return fmt.Errorf("%w: %w", ErrUndelivered, err)
		}
	}
}

// locate does not use go-github's DownloadArtifact, which drops the reason for a refusal.
func (a *Actions) locate(ctx context.Context, artifact Artifact) (*url.URL, error) {
	address, err := callWithinLimits(ctx, a, fmt.Sprintf("download artifact %d", artifact.ID), func(ctx context.Context) (*url.URL, *github.Response, error) {
		request, err := a.client.api.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/actions/artifacts/%d/zip", a, artifact.ID), nil)
		if err != nil {
			return nil, nil, err
		}
		reply, err := a.client.api.Do(request, nil)
		if found, ok := errors.AsType[*github.RedirectionError](err); ok && found.Location != nil {
			return request.URL.ResolveReference(found.Location), reply, nil
		} else if err == nil {
			return nil, nil, provider.BadReply("gave no address for it")
		}
		return orNothing[url.URL](nil, reply, err)
	})
	if err == nil && address == nil {
		err = ErrExpired
	}
	return address, err
}
