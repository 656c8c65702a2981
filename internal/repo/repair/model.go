package repair

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Model is something that answers a prompt, and may be sent source and output.
type Model interface {
	Name() (provider, model string)
	Ask(ctx context.Context, prompt investigation.Prompt) (string, error)
}

// ask puts a file to a model. The prompt's last line is the schema of its reply.
func (l *Lab) ask(ctx context.Context, f *CaseFile, model Model, system string, reply any) (readable bool, err error) {
	dossier, err := l.dossier(ctx, f)
	if err != nil {
		return false, err
	}
	const longest = 140 << 10
	schema := []byte(last(strings.Split(strings.TrimSpace(system), "\n")))
	text, err := model.Ask(ctx, investigation.Prompt{System: system, User: dossier.within(longest), Schema: schema, Shorten: dossier.within})
	if err != nil {
		if f.Unasked = fmt.Sprintf("The model was not asked for more: %v.", err); ctx.Err() == nil {
			l.Say("  %s", f.Unasked)
		}
		return false, ctx.Err()
	}
	_, text, _ = strings.Cut(text, "{") // past any code fence
	return json.NewDecoder(strings.NewReader("{"+text)).Decode(reply) == nil, nil
}

func (l *Lab) sites(ctx context.Context, f *CaseFile) (all []Site, err error) {
	if err := l.use(ctx, l.Base); err != nil {
		return nil, err
	}
	for _, unit := range append([]Unit{f.Test.Unit}, f.Culprits...) {
		sites, err := l.Read(ctx, unit, f.Output)
		if err != nil {
			return nil, err
		}
		all = append(all, sites...)
	}
	return all, nil
}
