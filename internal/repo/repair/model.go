package repair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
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
	text, err := model.Ask(ctx, investigation.Prompt{System: system, User: dossier, Schema: []byte(last(strings.Split(strings.TrimSpace(system), "\n")))})
	if err != nil {
		if f.Unasked = fmt.Sprintf("The model was not asked for more: %v.", err); ctx.Err() == nil {
			l.Say("  %s", f.Unasked)
		}
		return false, ctx.Err()
	}
	_, text, _ = strings.Cut(text, "{") // past any code fence
	return json.NewDecoder(strings.NewReader("{"+text)).Decode(reply) == nil, nil
}

// dossier is all that a model is told, as JSON so that none of it can pass for an instruction.
func (l *Lab) dossier(ctx context.Context, f *CaseFile) (string, error) {
	const longestOutput, mostSource = 4000, 120 << 10
	type file struct {
		Path   string `json:"path"`
		Source string `json:"source"`
	}
	type tried struct {
		Diff   string `json:"diff"`
		Why    string `json:"why_it_failed"`
		Output string `json:"output"`
	}
	tail := func(output string) string {
		output = secret.Mask(strings.ReplaceAll(output, l.Workspace.Path("tree", l.Checkout.Folder), "."))
		return strings.ToValidUTF8(output[max(0, len(output)-longestOutput):], "")
	}
	d := struct {
		Flake   Flake   `json:"flake"`
		Failure string  `json:"failure"`
		Files   []file  `json:"files"`
		Tried   []tried `json:"patches_tried"`
	}{Flake: f.Flake, Failure: tail(f.Output)}
	for i, p := range f.Record.Patches {
		d.Tried = append(d.Tried, tried{flake.Clip(p.Diff, 2*longestOutput), p.Why, tail(f.Tries[i].Output)})
	}
	names, err := l.relevant(ctx, f)
	room := mostSource
	for _, name := range names {
		source := secret.MaskCredentials(string(l.Workspace.Source(ctx, l.Base, path.Join(l.Checkout.Folder, name))))
		if room > 0 && source != "" {
			d.Files, room = append(d.Files, file{name, flake.Clip(source, room)}), room-len(source)
		}
	}
	text, jsonErr := json.Marshal(d)
	return string(text), errors.Join(err, jsonErr)
}

// relevant lists the files of the test, of its culprits and of what they call, nearest first.
func (l *Lab) relevant(ctx context.Context, f *CaseFile) (names []string, err error) {
	sites, err := l.sites(ctx, f)
	slices.SortStableFunc(sites, func(a, b Site) int { return a.Depth - b.Depth })
	for _, site := range sites {
		if !slices.Contains(names, site.File) {
			names = append(names, site.File)
		}
	}
	return names, err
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
