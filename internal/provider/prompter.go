package provider

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Prompter puts prompts to one model. Some models take no system text or no schema,
// and only their refusal tells which.
type Prompter struct {
	Caller
	// Unsupported matches the service's words for such a refusal.
	Unsupported *lazy.Regexp
	// plain is set after the first, so that later prompts are sent only once.
	plain atomic.Bool
}

// Ask returns the model's answer. If plain is set, send must give the whole prompt as the user's text.
func (p *Prompter) Ask(ctx context.Context, prompt investigation.Prompt, send func(ctx context.Context, prompt investigation.Prompt, plain bool) (string, error)) (string, error) {
	return Call(ctx, p.Caller, func(ctx context.Context) (string, error) {
		plain := p.plain.Load()
		text, err := send(ctx, prompt, plain)
		if e, ok := errors.AsType[*Error](err); ok && !plain && !e.Transient && e.Reason == investigation.ProviderHTTPError && p.Unsupported.MatchString(e.Detail) {
			p.plain.Store(true)
			text, err = send(ctx, prompt, true)
		}
		if err == nil && strings.TrimSpace(text) == "" {
			return "", BadReply("gave an empty answer")
		}
		return p.Scrub(text), err
	})
}
