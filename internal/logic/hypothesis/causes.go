package hypothesis

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// cause is one of the closed set that a hypothesis may name, with what can support it.
type cause struct {
	name, summary, next string
	// grounds are the kinds of claim, and the factors of concentration, that support it.
	grounds []string
	// A quote supports it if it matches either of these. A symptom is so telling that
	// rules propose the cause for it; a cue only makes a model's reading plausible.
	symptom, cue *lazy.Regexp
}

func anyOf(patterns ...string) *lazy.Regexp {
	return lazy.Compile(`(?i)` + strings.Join(patterns, "|"))
}

func causeNames() (names []string) {
	for _, c := range causes {
		names = append(names, c.name)
	}
	return names
}

func causeNamed(name string) (cause, bool) {
	i := slices.IndexFunc(causes, func(c cause) bool { return c.name == name })
	if i < 0 {
		return cause{}, false
	}
	return causes[i], true
}

// supports reports whether a true claim about a piece of evidence is a reason to
// believe in the cause.
func (c cause) supports(claim investigation.Claim, cited flake.Evidence) bool {
	switch claim.Kind {
	case quote:
		return within(c.symptom, cited.Text, claim.Value) || within(c.cue, cited.Text, claim.Value)
	case concentration:
		return slices.Contains(c.grounds, string(cited.Factor))
	default:
		return slices.Contains(c.grounds, claim.Kind)
	}
}

// within reports whether a pattern matches a text inside a quote from it. Matched by
// itself, the quote "race" could be cut from "Traceback".
func within(pattern *lazy.Regexp, text, quoted string) bool {
	if pattern == nil {
		return false
	}
	text, quoted = squeeze(text), squeeze(quoted)
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		if from := max(0, match[1]-len(quoted)); from <= match[0] && strings.Contains(text[from:min(len(text), match[0]+len(quoted))], quoted) {
			return true
		}
	}
	return false
}

// causes with a symptom are in order of how much it tells. A timeout comes late,
// since most of the others can end in one.
var causes = []cause{
	{
		name: "race", summary: "Threads or goroutines interfere with one another.",
		next: "Run it repeatedly under a race detector, and guard or wait for what they share.",
		symptom: anyOf(`data race`, `race detected`, `race condition`, `ConcurrentModification\w*`, `concurrent map \w+`, `deadlock\b`,
			`changed size during iteration`, `(?:send on|close of) closed channel`, `StaleElementReference\w*`, `database is locked`),
		cue: anyOf(`thread|goroutine|concurren|parallel|\block|mutex|\basync|\bawait|\bfuture|\bpromise|\brace\b|stale element`),
	},
	{
		name: "resource", summary: "The machine ran out of something, or the test leaks it.",
		next: "Check the runner's disk, memory, ports and open files, and that the test releases what it takes.",
		symptom: anyOf(`no space left`, `out of memory`, `OutOfMemory\w*`, `MemoryError`, `OOMKilled`, `cannot allocate memory`, `too many open files`,
			`too many (?:connections|clients)`, `address already in use`, `EADDRINUSE`, `ENOSPC`, `signal: killed`, `\bleaked\b`, `\bunclosed\b`,
			`ResourceWarning`, `being used by another process`),
		cue: anyOf(`memory|\bdisk|\bport\b|descriptor|quota|\bpool\b|exhaust|\bleak`),
	},
	{
		name: "dependency", summary: "A library or tool is missing, or has changed.",
		next:    "Compare its version with that of the last good run, then pin it or adapt to it.",
		grounds: []string{sameCommit, byTag},
		symptom: anyOf(`ModuleNotFoundError`, `ImportError`, `no module named`, `cannot find (?:module|package)`, `NoClassDefFoundError`, `ClassNotFoundException`,
			`NoSuchMethodError`, `undefined symbol`, `DLL load failed`, `command not found`, `missing go\.sum entry`, `\w*DeprecationWarning`, `FutureWarning`,
			`unexpected keyword argument`),
		cue: anyOf(`\bimport\b|\bversion|site-packages|node_modules|deprecat|has no attribute|is not a function`),
	},
	{
		name: "network", summary: "A connection failed, or a service answered badly.",
		next: "Wait until the service is ready before using it, or replace it with a local one.",
		symptom: anyOf(`connection (?:refused|reset|aborted|closed)`, `Connect(?:ion)?\w*(?:Error|Exception)`, `\bECONN\w+`, `\bENOTFOUND`, `EAI_AGAIN`, `broken pipe`,
			`no such host`, `name resolution`, `UnknownHost\w*`, `network is unreachable`, `socket hang up`, `stream is closed`, `TLS handshake`,
			`service unavailable`, `bad gateway`, `too many requests`, `(?:HTTP|status|code)\D{0,3}(?:429|50[234])\b`),
		cue: anyOf(`socket|https?://|\bdns\b|\bconnect|\bssl|\btls\b|\bgrpc|\b(?:429|50[0234])\b|address already|\bhost`),
	},
	{
		name: "order", summary: "It meets state that another test left behind, or counts on an order that is not fixed.",
		next:    "Run it alone and then after its neighbours; give it state of its own.",
		grounds: []string{follows},
		symptom: anyOf(`already (?:exists|registered|initiali[sz]ed|defined)`, `duplicate key`, `unique constraint`, `FileExistsError`,
			`(?:different|wrong|unexpected) order`, `not in the same order`, `event loop is closed`),
		cue: anyOf(`\bglobal|singleton|\bcache|\bshared|\balready\b|left ?over|\benviron|monkeypatch`),
	},
	{
		name: "clock", summary: "It depends on the real date, time or time zone.",
		next:    "Give the code a clock that the test controls.",
		grounds: []string{byWeekday},
		symptom: anyOf(`\btime\(\)`, `\bnow\(\)`, `datetime\.(?:date|datetime)\(`, `time ?zone`, `daylight saving`, `clock skew`, `\bmidnight\b`,
			`(?:has|is|token|certificate) expired`, `not yet valid`, `day is out of range`),
		cue: anyOf(`\bdate|\btoday|\butc\b|timestamp|weekday|\bexpir|\d{4}-\d\d-\d\d`),
	},
	{
		name: "timeout", summary: "Something took longer than the test allows, or hung.",
		next:    "Find what it waits for; wait on that condition, not on a fixed time.",
		grounds: []string{byDuration},
		symptom: anyOf(`timed out`, `Timeout(?:Error|Exception|Expired)`, `deadline exceeded`, `ETIMEDOUT`, `\btimeout\b`),
		cue:     anyOf(`time ?out|deadline|\bhung\b|\bhang|not reached`),
	},
	{
		name: "randomness", summary: "It uses random values.",
		next:    "Seed them, and print the seed when it fails.",
		symptom: anyOf(`falsifying example`, `random seed`, `\brandom\.\w+\(`),
		cue:     anyOf(`random|\brand\b|\bseed|shuffle|\buuid|faker`),
	},
	{
		name: "timing", summary: "It counts on something taking no longer than a fixed time.",
		next: "Wait on the condition, not on a sleep or a measured time.",
		cue:  anyOf(`sleep|elapsed|duration|\bdelay|perf_counter|monotonic|time\.Since|setTimeout|\btook\b|never satisfied|eventually|\bwait|stale element|\d\.\d+ [<>]=? \d`),
	},
	{
		name: "unordered", summary: "It counts on the order of a set, a map or a listing.",
		next: "Sort before comparing, or compare without order.",
		cue:  anyOf(`\bsets?\b|\bmap\b|\bdict|\bkeys\b|\border|listdir|\bglob\b|at index|[\])] [=!]= [\[(]`),
	},
	{
		name: "precision", summary: "It compares floating-point numbers too exactly.",
		next: "Compare within a tolerance that suits the calculation.",
		cue:  anyOf(`\d\.\d{6,}|toleran|\b[ar]tol\b|approx|allclose|almost.?equal`),
	},
	{
		name: "filesystem", summary: "It depends on files that it does not own.",
		next: "Give it a temporary folder of its own.",
		cue:  anyOf(`no such file|FileNotFound|permission ?(?:denied|error)|\bENOENT|\bEACCES|not empty|read-only|access is denied`),
	},
	{
		name: "code_change", summary: "A commit broke it.",
		next:    "Read the changes from the last good commit to the first bad one.",
		grounds: []string{onset},
	},
	{
		name: "environment_change", summary: "The same code passed before and fails now.",
		next:    "Compare the installed packages and the runner image of the last good run and the first bad one.",
		grounds: []string{sameCommit},
	},
	{
		name: "outage", summary: "Many tests of one job failed alike, so the job is likelier at fault than this test.",
		next:    "Re-run the job, and look at its runner and the services that it uses.",
		grounds: []string{outage},
	},
	{
		name: "platform", summary: "It fails in some places and not in others.",
		next:    "Reproduce it where it fails, and compare that with where it passes.",
		grounds: []string{byEnv, byTag},
	},
	{
		name: "shared_resource", summary: "It fails together with another test.",
		next:    "Look for a fixture or service that both use.",
		grounds: []string{accompanies},
	},
	{
		name: "job_state", summary: "Whether a retry helps depends on the state of its job, not on luck.",
		next:    "Look at what a first attempt sets up, and at what a failed one leaves behind.",
		grounds: []string{byAttempt},
	},
	{
		name: "nondeterminism", summary: "Its result varies from run to run, and its error does not say why.",
		next:    "Repeat it in shuffled order and under load; look for randomness, clocks, threads and shared state.",
		grounds: []string{interleaved},
	},
}
