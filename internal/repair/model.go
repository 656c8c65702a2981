package repair

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/secret"
	"github.com/inquest-ci/inquest/starter"
)

// Model is something that answers a prompt, and may be sent source and output.
type Model interface {
	Name() (provider, model string)
	Ask(ctx context.Context, prompt flake.Prompt) (string, error)
}

var (
	//go:embed diagnose.txt
	diagnosisPrompt string
	//go:embed patch.txt
	patchPrompt string
)

// ask puts a file to a model. The prompt's last line is the schema of its reply.
func (l *Lab) ask(ctx context.Context, f *File, model Model, system string, reply any) (readable bool, err error) {
	dossier, err := l.dossier(ctx, f)
	if err != nil {
		return false, err
	}
	text, err := model.Ask(ctx, flake.Prompt{System: system, User: dossier, Schema: []byte(last(strings.Split(strings.TrimSpace(system), "\n")))})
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
func (l *Lab) dossier(ctx context.Context, f *File) (string, error) {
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
		Flake   starter.Flake `json:"flake"`
		Failure string        `json:"failure"`
		Files   []file        `json:"files"`
		Tried   []tried       `json:"patches_tried"`
	}{Flake: f.Flake, Failure: tail(f.Output)}
	for i, p := range f.Record.Patches {
		d.Tried = append(d.Tried, tried{flake.Clip(p.Diff, 2*longestOutput), p.Why, tail(f.Tries[i].Output)})
	}
	names, err := l.relevant(ctx, f)
	room := mostSource
	for _, name := range names {
		source := secret.Mask(string(l.source(ctx, l.Base, path.Join(l.Checkout.Folder, name))))
		if room > 0 && source != "" {
			d.Files, room = append(d.Files, file{name, flake.Clip(source, room)}), room-len(source)
		}
	}
	text, jsonErr := json.Marshal(d)
	return string(text), errors.Join(err, jsonErr)
}

// relevant lists the files of the test, of its culprits and of what they call, nearest first.
func (l *Lab) relevant(ctx context.Context, f *File) (names []string, err error) {
	sites, err := l.sites(ctx, f)
	slices.SortStableFunc(sites, func(a, b Site) int { return a.Depth - b.Depth })
	for _, site := range sites {
		if !slices.Contains(names, site.File) {
			names = append(names, site.File)
		}
	}
	return names, err
}

func (l *Lab) sites(ctx context.Context, f *File) (all []Site, err error) {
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

// telling has the words of which a line must have one, to support a category.
var telling = map[string]*regexp.Regexp{
	Randomness:  regexp.MustCompile(`(?i)rand|uuid|shuffle|choice|sample|faker?\b|secrets\.|seed`),
	LiveClock:   regexp.MustCompile(`(?i)time|now\b|today|clock|date`),
	FixedSleep:  regexp.MustCompile(`(?i)sleep|time\.After|wait\(|timeout`),
	Unordered:   regexp.MustCompile(`(?i)set\b|map\b|range|keys|values|listdir|glob|scandir|walk|iterdir|\bfor\b`),
	Unjoined:    regexp.MustCompile(`(?i)thread|\bgo |process|timer|submit|task|spawn|afterfunc`),
	Ambient:     regexp.MustCompile(`(?i)env|open|file|path|dir|cwd|getwd|te?mp|port|locale`),
	SharedState: regexp.MustCompile(`[^=!<>]=[^=]|\+\+|--|\bdel\b|\bimport\b|\w\(`),
	DataRace:    regexp.MustCompile(`\w`),
}

type citation struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

// Diagnose asks a model for a cause, and puts it first if it checks out. It says what came of that.
func (l *Lab) Diagnose(ctx context.Context, f *File, model Model) (string, error) {
	if f.Diagnosed != "" {
		return f.Diagnosed, nil
	}
	var reply struct {
		Category string     `json:"category"`
		Lines    []citation `json:"lines"`
	}
	readable, err := l.ask(ctx, f, model, diagnosisPrompt, &reply)
	if err != nil {
		return "", err
	}
	d, flaw := starter.Diagnosis{}, "it is not the JSON that was asked for"
	if readable {
		if d, flaw, err = l.checkDiagnosis(ctx, f, reply.Category, reply.Lines); err != nil {
			return "", err
		}
	}
	switch {
	case f.Unasked != "":
		f.Diagnosed = f.Unasked
		return f.Diagnosed, nil
	case flaw != "":
		f.Diagnosed = "The model's diagnosis does not count: " + flaw + "."
	case slices.Contains(f.categories(), d.Category):
		f.Diagnosed = "The model's diagnosis checks out, and rules found it too: " + d.Category + "."
	default:
		f.Diagnosed, f.Flake.Diagnoses = "The model's diagnosis checks out: "+d.Category+".", append([]starter.Diagnosis{d}, f.Flake.Diagnoses...)
	}
	l.Say("  %s", f.Diagnosed)
	return f.Diagnosed, nil
}

// checkDiagnosis demands a category that fits how the test fails, and lines that
// exist, read as quoted, are in code that the tests lead to, and fit the category.
func (l *Lab) checkDiagnosis(ctx context.Context, f *File, category string, cited []citation) (d starter.Diagnosis, flaw string, err error) {
	const mostLines = 5
	byOrder := category == SharedState || category == Ambient
	switch alone := f.Flake.Kind == starter.FailsAlone; {
	case telling[category] == nil:
		return d, "its category is unknown", nil
	case !alone && !byOrder, alone && category == SharedState, category == DataRace && !strings.Contains(f.Output, "DATA RACE"):
		return d, category + " does not fit how the test fails", nil
	case len(cited) == 0:
		return d, "it cites no line", nil
	}
	sites, err := l.sites(ctx, f)
	d = starter.Diagnosis{Category: category, Source: starter.ByModel}
	for _, c := range cited[:min(mostLines, len(cited))] {
		lines := strings.Split(string(l.source(ctx, l.Base, path.Join(l.Checkout.Folder, c.File))), "\n")
		reads := func(n int) bool {
			return strings.TrimSpace(c.Quote) != "" && strings.Contains(lines[n-1], strings.TrimSpace(c.Quote))
		}
		within := func(s Site) bool { return s.File == c.File && s.Line <= c.Line && c.Line <= max(s.Line, s.End) }
		switch {
		case c.Line < 1 || c.Line > len(lines) || !reads(c.Line):
			return d, "a line that it cites does not read as quoted", err
		case !slices.ContainsFunc(sites, within):
			return d, "a line that it cites is not in code that the tests lead to", err
		case !telling[category].MatchString(lines[c.Line-1]):
			return d, "a line that it cites has nothing to do with " + category, err
		}
		d.Lines = append(d.Lines, starter.Line{File: c.File, Line: c.Line, What: "is cited by the model"})
	}
	return d, "", err
}

// edit replaces the one place where a file has some text.
type edit struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (l *Lab) askForPatch(ctx context.Context, f *File, model Model) error {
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
	p := flake.Patch{Source: strings.TrimSuffix(provider+"/"+name, "/"), Summary: "Apply a model's patch", Reasoning: flake.Clip(secret.Mask(reply.Reasoning), 1000)}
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
	p.Outcome, p.Why = flake.NoPatch, "The model's answer is no patch: "+flaw+"."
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
			files[name] = l.source(ctx, l.Base, path.Join(l.Checkout.Folder, name))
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
var safePath = regexp.MustCompile(`^(?:[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*/)*[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*\.(?:py|go)$`)
