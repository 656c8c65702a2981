package flake

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Run is one CI pipeline run.
type Run struct {
	ID     string `json:"id"`
	Commit string `json:"commit,omitempty"`
	// HeadCommit is a pull request's own commit, where Commit is a merge that CI made.
	HeadCommit  string `json:"head_commit,omitempty"`
	Branch      string `json:"branch,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
	// TargetBranch is what a pull request or a merge queue is to be merged into.
	// Empty means the default branch.
	TargetBranch string `json:"target_branch,omitempty"`
	// Author is whose change it is. A fork's run has none, nor has one that tests several changes.
	Author string `json:"author,omitempty"`
	// Link is the address of its page on the CI system.
	Link string `json:"link,omitempty"`
	// Dirty marks a local checkout with uncommitted changes to tracked files.
	Dirty     bool      `json:"dirty,omitempty"`
	StartedAt time.Time `json:"started_at"`
}

// Head is the commit that was pushed: a pull request's own, or else the one that was tested.
func (r Run) Head() string { return cmp.Or(r.HeadCommit, r.Commit) }

// Topic names the topic branch that the run was on, and is empty for the
// default branch. A pull request is always a topic, even from a fork's main.
func (r Run) Topic(defaultBranch string) string {
	switch {
	case r.Branch != "" && r.Branch != defaultBranch:
		return r.Branch
	case r.PullRequest != "":
		return "pull/" + r.PullRequest
	default:
		return ""
	}
}

// SameCommit reports whether two commit ids are known to name one commit. One
// may abbreviate the other.
func SameCommit(a, b string) bool {
	const shortestAbbreviation = 7
	if len(a) > len(b) {
		a, b = b, a
	}
	return a != "" && (a == b || len(a) >= shortestAbbreviation && strings.HasPrefix(b, a))
}

// Origin says where an upload's results come from.
type Origin struct {
	Run Run
	// Attempt orders CI's re-runs of a job. Zero means unknown, which only a
	// history file can say.
	Attempt    int64
	Job, Shard string
	Env        string
	Component  string
	Tags       map[string]string
	// Packages are sent before the upload, which gets PackagesTag for them.
	Packages Packages
	// Imported marks results from the past. They are history, and set nothing off.
	Imported bool
}

// Within replaces what a job says of its run with what it has proved. A job that tested
// another commit than its branch's gets a run of its own.
func (o Origin) Within(proved Origin) Origin {
	said := o.Run
	o.Run, o.Attempt, o.Imported = proved.Run, proved.Attempt, false
	o.Run.Commit, o.Run.HeadCommit, o.Run.Dirty = cmp.Or(proved.Run.Commit, said.Commit), said.HeadCommit, said.Dirty
	if o.Run.Link = said.Link; !strings.Contains(said.Branch, ":") { // a fork's is "owner:branch"
		o.Run.Author = said.Author
	}
	if o.Run.StartedAt = said.StartedAt; said.Commit != "" && !SameCommit(said.Commit, o.Run.Commit) && o.Run.PullRequest == "" {
		o.Run = o.Run.OfCheckout(said.Commit, o.Job)
	}
	return o
}

// OfCheckout is the run of a job that checked out another commit than the one that its
// pipeline is for. The job is a topic of its own, so that it says nothing of the pipeline's branch.
func (r Run) OfCheckout(commit, job string) Run {
	r.ID, r.Commit, r.Branch = r.ID+CheckoutMark+ShortCommit(commit), commit, Clip("checkout:"+job, maxLabelBytes/2)
	return r
}

// CheckoutMark joins a pipeline's id and such a commit.
const CheckoutMark = "@"

// HuntEnv is the env of a hunt's results, and starts the id of their run.
const HuntEnv = "hunt"

// Limits on an origin, far above real use.
const (
	maxLabelBytes = 1000
	maxTags       = 100
)

// Check refuses labels that could not be stored or shown.
func (o Origin) Check() error {
	if link, err := url.Parse(o.Run.Link); o.Run.Link != "" && (err != nil || link.Scheme != "https" && link.Scheme != "http" || link.User != nil) {
		return Errorf(ErrInvalid, "the link is not a web address without a password: give one such as https://ci.example/runs/7")
	}
	if o.Attempt < 0 {
		return Errorf(ErrInvalid, "attempt %d is negative: attempts count from 1", o.Attempt)
	}
	if len(o.Tags)+min(1, len(o.Packages)) > maxTags {
		return Errorf(ErrInvalid, "%d tags are more than the limit of %d: send fewer", len(o.Tags), maxTags)
	}
	labels := [][2]string{
		{"run", o.Run.ID}, {"commit", o.Run.Commit}, {"head commit", o.Run.HeadCommit},
		{"branch", o.Run.Branch}, {"pull request", o.Run.PullRequest}, {"target branch", o.Run.TargetBranch}, {"author", o.Run.Author}, {"link", o.Run.Link},
		{"job", o.Job}, {"shard", o.Shard}, {"env", o.Env}, {"component", o.Component},
	}
	for name, value := range o.Tags {
		labels = append(labels, [2]string{"tag", name + "=" + value})
	}
	for _, label := range labels {
		if err := CheckLabel(label[0], label[1]); err != nil {
			return err
		}
	}
	return nil
}

// CheckLabel refuses a value that is not one short line of text.
func CheckLabel(what, value string) error {
	if len(value) > maxLabelBytes {
		return Errorf(ErrInvalid, "the %s is %d bytes long: shorten it to %d", what, len(value), maxLabelBytes)
	}
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return Errorf(ErrInvalid, "the %s %q holds a control character or invalid UTF-8: use one line of plain text", what, value)
	}
	return nil
}

// Upload is the results of one job, shard and attempt of a run.
type Upload struct {
	Origin
	// Results has one entry for each test, in the order of CompareResults.
	Results []Result
	// Repeats has, by their positions, the results whose names stand in several records
	// of a runner that does not say what that means.
	Repeats map[int32]Repeat
	// Renames are tests that earlier uploads had under other names.
	Renames []Rename
	// Reports are the files behind the results. An upload from a history file has none.
	Reports []ReportFile
	// Rerun counts the gate's reruns within an attempt; the job's own run is 0.
	Rerun int64
	// CutShort says how the reports show that the runner died, if they do.
	CutShort string
	// Exact marks an imported upload that is a copy of one that CI sent, so its job and order count.
	Exact  bool
	Extent Extent
	// Digest identifies the upload within its run: sending it again changes nothing.
	Digest [16]byte
}

// Extent is what the gate has found of an upload's tests. Empty means nothing.
type Extent string

// The extents.
const (
	// Whole means that the gate let the upload pass.
	Whole Extent = "whole"
	// Reduced is Whole for a change that deletes files.
	Reduced Extent = "reduced"
	// Subset means that it is meant to lack tests.
	Subset Extent = "subset"
)

// Passed reports whether the gate let the upload pass with all the tests that it should have.
func (e Extent) Passed() bool { return e == Whole || e == Reduced }

// Repeat says how the records of one name ended.
type Repeat byte

// The kinds of repeat.
const (
	// AllPassed shows that the name stands for several tests, or for rows of one.
	AllPassed Repeat = iota + 1
	// LooksRetried is failures and then a pass. The result is a recovery unless history says otherwise.
	LooksRetried
	// LooksLikeRows is the same in a suite that also repeats tests that pass. The result
	// is a failure unless history says otherwise.
	LooksLikeRows
)

// Rename joins the history under a test's old name to its new one.
type Rename struct{ Old, New Test }

// ReportFile is a report as it is kept: UTF-8, secrets masked, zstd-compressed.
type ReportFile struct {
	Name, Format string
	Body         []byte
}

// Receipt is the answer to an upload.
type Receipt struct {
	Upload  int64  `json:"upload" doc:"Its id, for the gate."`
	Run     string `json:"run"`
	Attempt int64  `json:"attempt"`
	Job     string `json:"job"`
	Shard   string `json:"shard"`
	Env     string `json:"env"`
	Commit  string `json:"commit"`
	Branch  string `json:"branch"`
	Counts
	RunErrors []RunError `json:"run_errors"`
	Duplicate bool       `json:"duplicate" doc:"This upload was already stored, and nothing changed."`
	Warnings  []string   `json:"warnings"`
}

// ImportReceipt is the answer to an import.
type ImportReceipt struct {
	Runs      int      `json:"runs"`
	Results   int      `json:"results" doc:"Rows read from the file."`
	Duplicate bool     `json:"duplicate" doc:"Everything in the file was already stored, and nothing changed."`
	Warnings  []string `json:"warnings"`
}

// ParseTags reads tags written as name=value.
func ParseTags(pairs []string) (map[string]string, error) {
	tags := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, Errorf(ErrInvalid, "the tag %q is not name=value: write it like runner=large", pair)
		}
		tags[name] = value
	}
	return tags, nil
}
