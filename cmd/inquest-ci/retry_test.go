package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// everyOther has some trouble meet the first try of each request.
func everyOther(trouble func(server http.Handler, w http.ResponseWriter, r *http.Request)) func(http.Handler) http.Handler {
	return func(server http.Handler) http.Handler {
		var requests atomic.Int32
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1)%2 == 1 {
				trouble(server, w, r)
			} else {
				server.ServeHTTP(w, r)
			}
		})
	}
}

var troubles = map[string]func(http.Handler, http.ResponseWriter, *http.Request){
	"refused unread": func(_ http.Handler, w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
	},
	"dropped half sent": func(_ http.Handler, _ http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, 10)
		panic(http.ErrAbortHandler)
	},
	"done, and the reply lost": func(server http.Handler, _ http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	},
	"done, and a proxy gave up": func(server http.Handler, w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	},
}

const (
	passed = `<testsuite name="s"><testcase name="a"/></testsuite>`
	failed = `<testsuite name="s"><testcase name="a"><failure message="boom"/></testcase></testsuite>`
)

func (j job) history() string {
	var csv strings.Builder
	must(0, j.api.Export(j.Context(), &csv, false))
	return csv.String()
}

func TestStreamsAreSentAgainAndStoredOnce(t *testing.T) {
	t.Parallel()
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, everyOther(trouble))
			j.write("a.xml", failed)
			j.write("b.xml", strings.Replace(passed, `"a"`, `"b"`, 1))
			_, log := j.shell(0, `mkdir tmp; cat a.xml | TMPDIR=tmp inquest-ci ingest - <(cat b.xml) --run 1 && rmdir tmp`)
			if history := j.history(); strings.Count(history, ",a,failed") != 1 || strings.Count(history, ",b,passed") != 1 || !strings.Contains(log, "trying again") {
				t.Errorf("the history is\n%s\nafter\n%s", history, log)
			}
		})
	}
}

func TestAGateThatIsTriedAgainLeavesOneOfEachRerunAndAnswer(t *testing.T) {
	t.Parallel()
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, everyOther(trouble))
			j.write("failed.xml", failed)
			j.write("rerun.sh", `cp failed.xml "$1"; exit 1`)
			j.shell(1, `inquest-ci gate - --run 1 --rerun 'sh rerun.sh {report} {tests}' < failed.xml`)
			history, answers := j.history(), must(j.api.Answers(t.Context(), "1"))
			if strings.Count(history, ",a,failed") != 3 || len(answers) != 1 {
				t.Errorf("want one attempt, two reruns and one answer; got %d answers and\n%s", len(answers), history)
			}
		})
	}
}

func TestWithAServerThatStaysAwayOnlyACommandsOwnCodeCanPass(t *testing.T) {
	j := newJob(t, func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
		})
	})
	j.write("passed.xml", passed)
	if _, log := j.shell(0, "inquest-ci gate r.xml -- cp passed.xml r.xml"); !strings.Contains(log, "warning: nothing was judged") {
		t.Errorf("got %q", log)
	}
	j.shell(2, "inquest-ci gate passed.xml")
	j.shell(2, "inquest-ci ingest passed.xml")
}
