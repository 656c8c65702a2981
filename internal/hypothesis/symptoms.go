package hypothesis

import (
	"regexp"
	"strings"
)

// symptom is a cause that can be recognised from an error's words.
type symptom struct {
	cause, summary, next string
	pattern              *regexp.Regexp
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

// symptoms are in order of how much they tell. A timeout comes late, since most
// of the others can end in one.
var symptoms = []symptom{
	{
		"race", "Threads or goroutines interfere with one another.",
		"Run it repeatedly under a race detector, and guard or wait for what they share.",
		anyOf(`data race`, `race detected`, `race condition`, `ConcurrentModification\w*`, `concurrent map \w+`, `deadlock\b`,
			`changed size during iteration`, `(?:send on|close of) closed channel`, `StaleElementReference\w*`, `database is locked`),
	},
	{
		"resource", "The machine ran out of something, or the test leaks it.",
		"Check the runner's disk, memory, ports and open files, and that the test releases what it takes.",
		anyOf(`no space left`, `out of memory`, `OutOfMemory\w*`, `MemoryError`, `OOMKilled`, `cannot allocate memory`, `too many open files`,
			`too many (?:connections|clients)`, `address already in use`, `EADDRINUSE`, `ENOSPC`, `signal: killed`, `\bleaked\b`, `\bunclosed\b`,
			`ResourceWarning`, `being used by another process`),
	},
	{
		"dependency", "A library or tool is missing, or has changed.",
		"Compare its version with that of the last good run, then pin it or adapt to it.",
		anyOf(`ModuleNotFoundError`, `ImportError`, `no module named`, `cannot find (?:module|package)`, `NoClassDefFoundError`, `ClassNotFoundException`,
			`NoSuchMethodError`, `undefined symbol`, `DLL load failed`, `command not found`, `missing go\.sum entry`, `\w*DeprecationWarning`, `FutureWarning`,
			`unexpected keyword argument`),
	},
	{
		"network", "A connection failed, or a service answered badly.",
		"Wait until the service is ready before using it, or replace it with a local one.",
		anyOf(`connection (?:refused|reset|aborted|closed)`, `Connect(?:ion)?\w*(?:Error|Exception)`, `\bECONN\w+`, `\bENOTFOUND`, `EAI_AGAIN`, `broken pipe`,
			`no such host`, `name resolution`, `UnknownHost\w*`, `network is unreachable`, `socket hang up`, `stream is closed`, `TLS handshake`,
			`service unavailable`, `bad gateway`, `too many requests`, `(?:HTTP|status|code)\D{0,3}(?:429|50[234])\b`),
	},
	{
		"order", "It meets state that another test left behind, or counts on an order that is not fixed.",
		"Run it alone and then after its neighbours; give it state of its own.",
		anyOf(`already (?:exists|registered|initiali[sz]ed|defined)`, `duplicate key`, `unique constraint`, `FileExistsError`,
			`(?:different|wrong|unexpected) order`, `not in the same order`, `event loop is closed`),
	},
	{
		"clock", "It depends on the real date, time or time zone.",
		"Give the code a clock that the test controls.",
		anyOf(`\btime\(\)`, `\bnow\(\)`, `datetime\.(?:date|datetime)\(`, `time ?zone`, `daylight saving`, `clock skew`, `\bmidnight\b`,
			`(?:has|is|token|certificate) expired`, `not yet valid`, `day is out of range`),
	},
	{
		"timeout", "Something took longer than the test allows, or hung.",
		"Find what it waits for; wait on that condition, not on a fixed time.",
		anyOf(`timed out`, `Timeout(?:Error|Exception|Expired)`, `deadline exceeded`, `ETIMEDOUT`, `\btimeout\b`),
	},
	{
		"randomness", "It uses random values.",
		"Seed them, and print the seed when it fails.",
		anyOf(`falsifying example`, `random seed`, `\brandom\.\w+\(`),
	},
}
