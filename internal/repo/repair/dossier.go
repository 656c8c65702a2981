package repair

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// dossier is all that a model is told, as JSON so that none of it can pass for an instruction.
type dossier struct {
	Flake   Flake        `json:"flake"`
	Failure string       `json:"failure"`
	Files   []shownFile  `json:"files"`
	Tried   []triedPatch `json:"patches_tried"`
	// excerpts has the functions that the test and its culprits lead to, nearest first.
	excerpts []shownFile
}

type shownFile struct {
	Path      string `json:"path"`
	FirstLine int    `json:"first_line,omitempty"`
	Source    string `json:"source"`
}

type triedPatch struct {
	Diff   string `json:"diff"`
	Why    string `json:"why_it_failed"`
	Output string `json:"output"`
}

func (l *Lab) dossier(ctx context.Context, f *CaseFile) (dossier, error) {
	clean := func(output string) string {
		return secret.Mask(strings.ReplaceAll(output, l.Workspace.Path("tree", l.Checkout.Folder), "."))
	}
	d := dossier{Flake: f.Flake, Failure: clean(f.Output)}
	for i, p := range f.Record.Patches {
		d.Tried = append(d.Tried, triedPatch{p.Diff, p.Why, clean(f.Tries[i].Output)})
	}
	sites, err := l.sites(ctx, f)
	slices.SortStableFunc(sites, func(a, b Site) int { return a.Depth - b.Depth })
	sources := map[string][]string{}
	for _, site := range sites {
		if sources[site.File] == nil {
			source := secret.MaskCredentials(string(l.Workspace.Source(ctx, l.Base, path.Join(l.Checkout.Folder, site.File))))
			if sources[site.File] = strings.SplitAfter(source, "\n"); source != "" {
				d.Files = append(d.Files, shownFile{Path: site.File, Source: source})
			}
		}
		if lines := sources[site.File]; site.Line >= 1 && site.End >= site.Line && site.End <= len(lines) {
			if excerpt := (shownFile{site.File, site.Line, strings.Join(lines[site.Line-1:site.End], "")}); !slices.Contains(d.excerpts, excerpt) {
				d.excerpts = append(d.excerpts, excerpt)
			}
		}
	}
	return d, err
}

// within writes the dossier in some bytes. Outputs and earlier patches get a share of them. Source gets
// the rest: functions, nearest first, and then whole files in their place while those fit.
func (d dossier) within(bytes int) string {
	const longestOutput = 4000
	most := max(0, min(longestOutput, bytes/6))
	tail := func(output string, bytes int) string {
		return strings.ToValidUTF8(output[max(0, len(output)-bytes):], "")
	}
	files, tried := d.Files, d.Tried
	d.Failure, d.Files, d.Tried = tail(d.Failure, most), nil, nil
	for _, p := range slices.Backward(tried) {
		if len(d.Tried) == 0 || len(d.json()) < bytes/3 {
			d.Tried = slices.Insert(d.Tried, 0, triedPatch{flake.Clip(p.Diff, most), flake.Clip(p.Why, most/2), tail(p.Output, most/2)})
		}
	}

	room := bytes - len(d.json())
	for i, excerpt := range d.excerpts {
		if size := sizeOf(excerpt); size <= room || i == 0 { // without the test, there is nothing to ask
			d.Files, room = append(d.Files, excerpt), room-size
		}
	}
	for _, file := range files {
		isPart := func(other shownFile) bool { return other.Path == file.Path }
		growth, at := sizeOf(file), slices.IndexFunc(d.Files, isPart)
		for _, other := range d.Files {
			if isPart(other) {
				growth -= sizeOf(other)
			}
		}
		if growth > room {
			continue
		} else if at < 0 {
			at = len(d.Files)
		}
		d.Files, room = slices.Insert(slices.DeleteFunc(d.Files, isPart), at, file), room-growth
	}
	return d.json()
}

func (d dossier) json() string {
	text, _ := json.Marshal(d) // it is plain data
	return string(text)
}

// sizeOf counts the comma after a file too.
func sizeOf(file shownFile) int {
	text, _ := json.Marshal(file) // it is plain data
	return len(text) + 1
}
