package flake

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Onset is where a test's current failures began, in one env.
type Onset struct {
	Env      string `json:"env"`
	LastGood RunRef `json:"last_good" doc:"The last run without this error."`
	FirstBad RunRef `json:"first_bad"`
	// LastSuspect is later than the first bad commit if the first failures may have been flakes.
	LastSuspect string `json:"last_suspect,omitempty" doc:"The newest commit that may be the cause."`
	// Errors are the signatures that it has had since, but for those of the newest run.
	Errors []string     `json:"-"`
	Tags   []Difference `json:"tags,omitempty" doc:"The tags that had one value in the last passes and another in every failure."`
}

// RunRef names a run, with its commit and time.
type RunRef struct {
	Run       string    `json:"run"`
	Commit    string    `json:"commit,omitempty"`
	StartedAt time.Time `json:"started_at"`
}

// Key is shared by the onsets at which the same things changed.
func (o Onset) Key() string {
	return fmt.Sprintf("%q", []string{o.Env, o.LastGood.Run, o.FirstBad.Run, o.LastSuspect})
}

// Difference is a tag or a package with two values.
type Difference struct {
	Name string `json:"name"`
	From string `json:"from" doc:"Empty if it is new."`
	To   string `json:"to" doc:"Empty if it is gone."`
}

func (d Difference) String() string {
	return fmt.Sprintf("%s %s → %s", d.Name, cmp.Or(d.From, "(absent)"), cmp.Or(d.To, "(absent)"))
}

// Changes are what differs across an onset, as far as uploads and checkouts have told.
type Changes struct {
	// Commits are newest first. Whole means that they reach back to the last good one.
	Commits  []Commit     `json:"commits,omitempty"`
	Whole    bool         `json:"whole,omitempty"`
	Packages []Difference `json:"packages,omitempty"`
}

// Commit is what a checkout says of one.
type Commit struct {
	ID          string   `json:"id" pattern:"^[0-9a-f]{40,64}$"`
	Parent      string   `json:"parent,omitempty" pattern:"^[0-9a-f]{40,64}$" doc:"Its first. A shallow checkout may not know it."`
	Subject     string   `json:"subject" maxLength:"300"`
	Author      string   `json:"author" maxLength:"300"`
	PullRequest string   `json:"pull_request,omitempty" maxLength:"20"`
	Files       []string `json:"files,omitempty" maxItems:"200" doc:"Those that differ from its parent's."`
}

func (c Commit) String() string {
	return fmt.Sprintf("%s “%s” by %s", ShortCommit(c.ID), c.Subject, c.Author)
}

// IsCommitID reports whether a text is a commit's id, or the start of one.
func IsCommitID(text string) bool { return commitID.MatchString(text) }

var (
	commitID = lazy.Compile(`^[0-9a-f]{7,64}$`)
	// pullInSubject matches what GitHub puts in the subject of a merge or of a squash.
	pullInSubject = lazy.Compile(`^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$`)
)

// NewCommit returns a commit within the limits, with the pull request that its subject names.
func NewCommit(id, parent, author, subject string, files []string) Commit {
	const room = CommitTextBytes - len("…")
	c := Commit{ID: id, Parent: parent, Author: Clip(author, room), Subject: Clip(subject, room), Files: files[:min(len(files), CommitFiles)]}
	if pull := pullInSubject.FindStringSubmatch(subject); pull != nil {
		c.PullRequest = pull[1] + pull[2]
	}
	return c
}

// The limits on a commit, as in its tags.
const CommitTextBytes, CommitFiles = 300, 200

// Packages has the version of each that a job had installed.
type Packages map[string]string

// PackagesTag is the tag whose value is the Digest of an upload's packages.
const PackagesTag = "packages"

// Digest names a list.
func (p Packages) Digest() string {
	text, _ := json.Marshal(p) // it is plain data, and its keys are sorted
	return fmt.Sprintf("%.10x", sha256.Sum256(text))
}

// Since returns what differs from an earlier list, by name.
func (p Packages) Since(earlier Packages) (differences []Difference) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(p)), maps.Keys(earlier))))) {
		if earlier[name] != p[name] {
			differences = append(differences, Difference{name, earlier[name], p[name]})
		}
	}
	return differences
}

// Sources are what a job or a checkout knows of the code and packages under test.
type Sources struct {
	Commits   []Commit   `json:"commits,omitempty" maxItems:"500"`
	Packages  Packages   `json:"packages,omitempty" doc:"Versions by name. To tie an upload to them, give it the reply's tag."`
	Ownership *Ownership `json:"ownership,omitempty" doc:"It replaces the one before."`
	Bisection *Bisection `json:"bisection,omitempty"`
}

// Ownership says whose a repository's tests are.
type Ownership struct {
	CodeOwners string   `json:"codeowners" maxLength:"3000000" doc:"The text of the file."`
	Files      []string `json:"files" maxItems:"50000" doc:"The paths that may have tests, from the top of the repository."`
	Branch     string   `json:"branch,omitempty" maxLength:"1000" doc:"Where it was read. Another branch's than the default one is kept only if the project has none."`
}

// OwnedFiles is the limit on those, as in their tag.
const OwnedFiles = 50_000

// SourcesReceipt is the answer to them.
type SourcesReceipt struct {
	Tag string `json:"tag,omitempty" doc:"As name=value, if there were packages."`
}
