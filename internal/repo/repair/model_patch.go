package repair

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

//go:embed patch.txt
var patchPrompt string

// edit replaces the one place where a file has some text.
type edit struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (l *Lab) askForPatch(ctx context.Context, f *CaseFile, model Model) error {
	var reply struct {
		Reasoning string `json:"reasoning"`
		Edits     []edit `json:"edits"`
	}
	provider, name := model.Name()
	l.Say("  asking %s for a patch", provider)
	readable, err := l.ask(ctx, f, model, patchPrompt, &reply)
	if err != nil || f.Unasked != "" {
		return err
	}
	f.Asked++
	p := repairs.Patch{Source: strings.TrimSuffix(provider+"/"+name, "/"), Summary: "Apply a model's patch", Reasoning: flake.Clip(secret.Mask(reply.Reasoning), 1000)}
	files, flaw := l.edited(ctx, reply.Edits)
	if !readable {
		flaw = "it is not the JSON that was asked for"
	}
	if flaw == "" {
		commit, err := l.commit(ctx, l.Base, files)
		switch {
		case err != nil && ctx.Err() == nil:
			flaw = "a file that it names cannot be written"
		case err != nil:
			return err
		case slices.ContainsFunc(f.Tries, func(t Try) bool { return t.Commit == commit }):
			flaw = "it has been tried"
		default:
			return l.add(ctx, f, p, Try{Commit: commit})
		}
	}
	p.Outcome, p.Why = repairs.NoPatch, "The model's answer is no patch: "+flaw+"."
	return l.add(ctx, f, p, Try{})
}

// edited applies a model's edits, which may touch only Python and Go source in the runner's folder.
func (l *Lab) edited(ctx context.Context, edits []edit) (files Files, flaw string) {
	files = Files{}
	for i, e := range edits {
		name := path.Clean(e.File)
		if !safePath.MatchString(name) {
			return nil, fmt.Sprintf("edit %d is not of a Python or Go file in the folder", i+1)
		}
		if files[name] == nil {
			files[name] = l.Workspace.Source(ctx, l.Base, path.Join(l.Checkout.Folder, name))
		}
		source := string(files[name])
		if strings.Contains(source, "\r\n") {
			crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
			e.Old, e.New = crlf.Replace(e.Old), crlf.Replace(e.New)
		}
		if count := strings.Count(source, e.Old); count != 1 || e.Old == e.New {
			return nil, fmt.Sprintf("the old text of edit %d must occur once in its file and differ from the new, and occurs %d times", i+1, count)
		}
		files[name] = []byte(strings.Replace(source, e.Old, e.New, 1))
	}
	if len(files) == 0 {
		return nil, "it has no edit"
	}
	return files, ""
}

// safePath has no part that is empty or starts with a dot.
var safePath = lazy.Compile(`^(?:[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*/)*[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*\.(?:py|go)$`)
