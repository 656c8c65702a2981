package advise

import (
	"context"
	"io"

	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/logic/ranking"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Providers are the outside services that advise. One that is nil is not configured.
// Each bounds its own time and retries, and fails with a *provider.Error.
type Providers struct {
	Searcher Searcher
	Browser  Browser
	Model    hypothesis.Model
	Ranker   ranking.Model
	Speaker  Speaker
	// Known lists every provider that there could be.
	Known []settings.ProviderState
}

// Searcher searches the web.
type Searcher interface {
	Search(ctx context.Context, query string) ([]investigation.Source, error)
}

// Browser fetches a page.
type Browser interface {
	Name() string
	Fetch(ctx context.Context, address string) ([]byte, error)
}

// Speaker reads a text aloud, as an MP3.
type Speaker interface {
	Speak(ctx context.Context, text string) (io.ReadCloser, error)
}

// ProviderStates says which providers an org's investigations would use.
func (s *Service) ProviderStates(ctx context.Context, org string) (views.Page[settings.ProviderState], error) {
	policy, err := s.policy(ctx, org)
	states := append([]settings.ProviderState{}, s.Known...)
	for i, p := range states {
		states[i].On = p.Configured && (p.Policy == "" || policy.Allows(p.Policy))
	}
	return views.Page[settings.ProviderState]{Items: states}, err
}
