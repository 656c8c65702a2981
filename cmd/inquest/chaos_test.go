//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// traffic is CI: runs of three jobs, of which every other is red. Each job is sent
// to either API until it is acknowledged.
type traffic struct {
	*cluster
	apis       [2]endpoint
	runs, sent atomic.Int64
	stop       atomic.Bool

	mu           sync.Mutex
	acknowledged []string
	red          []string
}

func (tr *traffic) run() {
	n := tr.runs.Add(1)
	for job := range 3 {
		failure := ""
		if n%2 == 0 && job == int(n%3) {
			failure = `<failure message="` + testOutput + `"/>`
		}
		route := fmt.Sprintf("POST ~/uploads?run=%d&job=%d&commit=c%[1]d", n, job)
		var receipt flake.Receipt
		for try := job; ; try++ {
			err := tr.apis[try%2].call(tr.Context(), route, fmt.Sprintf(`<testsuite name="s"><testcase name="t%d">%s</testcase></testsuite>`, job, failure), &receipt)
			if r, ok := errors.AsType[refusal](err); ok && r.status < http.StatusInternalServerError {
				tr.Errorf("%s was refused for good: %v", route, err)
				return
			}
			if err == nil || tr.Context().Err() != nil {
				break
			}
			<-time.After(50 * time.Millisecond)
		}
		tr.mu.Lock()
		if tr.acknowledged = append(tr.acknowledged, fmt.Sprint(n, " ", job, " ", receipt.Upload)); failure != "" {
			tr.red = append(tr.red, fmt.Sprint(n))
		}
		tr.mu.Unlock()
		tr.sent.Add(1)
		<-time.After(150 * time.Millisecond)
	}
}

func (tr *traffic) flows() {
	tr.Helper()
	before := tr.sent.Load()
	tr.until("more uploads", func() bool { return tr.sent.Load() > before+12 })
}

func TestNothingIsLostWhenEachPartIsKilled(t *testing.T) {
	f := newFolder(t)
	f.env = []string{"INQUEST_ENCRYPTION_KEY=" + strings.Repeat("k", 32)}
	c := newCluster(f)
	tr := &traffic{cluster: c, apis: [2]endpoint{c.endpoint("api-1", c.admin, "--settle", "300ms"), c.endpoint("api-2", c.admin, "--settle", "300ms")}}
	workers := [2]*daemon{c.worker("worker-1"), c.worker("worker-2")}
	var senders sync.WaitGroup
	t.Cleanup(func() { tr.stop.Store(true); senders.Wait() })
	for range 2 {
		senders.Go(func() {
			for !tr.stop.Load() {
				tr.run()
			}
		})
	}

	for _, victims := range [][]*daemon{{tr.apis[0].daemon}, {workers[0]}, {tr.apis[1].daemon}, {workers[1]}, workers[:]} {
		tr.flows()
		for _, d := range victims {
			d.kill()
		}
		tr.flows()
		for _, d := range victims {
			d.start()
		}
	}

	tr.flows()
	c.temporal.kill()
	tr.apis[0].kill()
	tr.apis[0].start() // it needs no Temporal even to start
	tr.flows()
	for _, api := range tr.apis {
		var answer flake.Answer
		if err := api.call(t.Context(), "POST ~/gate", `{"run":"2"}`, &answer); err != nil || len(answer.Failures) != 1 {
			t.Errorf("with Temporal down, the gate answers %+v, %v", answer, err)
		}
	}
	c.temporal.start()

	tr.flows()
	c.postgres.kill()
	if r, _ := errors.AsType[refusal](tr.apis[0].call(t.Context(), "GET /readyz", "", nil)); r.status != http.StatusServiceUnavailable {
		t.Errorf("with PostgreSQL down, readiness is %v", r)
	}
	c.postgres.start()
	tr.flows()
	tr.stop.Store(true)
	senders.Wait()

	c.until("every investigation to end", func() bool { return c.backlog() == 0 })
	same := func(what string, got, want []string) {
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) || len(want) == 0 {
			t.Errorf("%s are\n%q, want\n%q", what, got, slices.Sorted(slices.Values(want)))
		}
	}
	same("the uploads", c.column(`SELECT concat_ws(' ', r.name, u.job, u.id) FROM uploads u JOIN runs r ON (r.project_id, r.id) = (u.project_id, u.run_id)`), tr.acknowledged)
	same("the runs whose final uploads have been investigated", c.column(`
		SELECT subject_run FROM investigations i JOIN runs r ON (r.project_id, r.name) = (i.project_id, i.subject_run)
		WHERE through_upload_id >= (SELECT MAX(id) FROM uploads u WHERE (u.project_id, u.run_id) = (r.project_id, r.id))`), tr.red)
	if unfinished := c.column(`SELECT concat_ws(' ', name, status, error) FROM investigations i
		WHERE status <> 'completed' OR (SELECT COUNT(*) FROM verdicts v WHERE (v.project_id, v.investigation_id) = (i.project_id, i.id)) <> 1`); len(unfinished) > 0 {
		t.Errorf("unfinished: %q", unfinished)
	}
	t.Logf("%d uploads, of %d red runs and %d investigations", len(tr.acknowledged), len(tr.red), c.count("investigations"))

	for _, d := range []*daemon{tr.apis[0].daemon, tr.apis[1].daemon, workers[0], workers[1]} {
		if err := d.end(syscall.SIGTERM); err != nil {
			t.Errorf("%s did not stop cleanly: %v", d.name, err)
		}
	}
	if _, err := os.Stat(c.data()); err == nil {
		t.Error("a process of the cluster made a data folder")
	}
}
