package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func refuseWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, `{"error":{"message":"`+providerKey+` `+testOutput+`"}}`, status)
	}
}

// hang tells when a call has come, and when its caller has given up.
func hang(came, ended chan<- struct{}) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		came <- struct{}{}
		<-r.Context().Done()
		ended <- struct{}{}
	}
}

// troubleCase is one provider of one served folder.
type troubleCase struct {
	service, model string
	stage          investigation.StageName // empty for audio, which is no stage
}

func TestNoProvidersTroubleHarmsAnInvestigation(t *testing.T) {
	for _, c := range []troubleCase{
		{"serpapi", settings.OpenAI, investigation.StageResearch},
		{"browserbase", settings.OpenAI, investigation.StageBrowse},
		{settings.Gemini, settings.Gemini, investigation.StageHypothesize},
		{settings.OpenAI, settings.OpenAI, investigation.StageHypothesize},
		{settings.Agent, settings.Agent, investigation.StageHypothesize},
		{"tabpfn", settings.OpenAI, investigation.StagePrioritize},
		{"elevenlabs", settings.OpenAI, ""},
	} {
		t.Run(c.service, func(t *testing.T) {
			t.Parallel()
			const timeout = 8 * time.Second
			outside, f := newServices(t), newFolder(t)
			f.env = append(outside.variables(c.model), "INQUEST_PROVIDER_TIMEOUT="+timeout.String())
			f.importRedRun()
			s := f.serve(never) // which must log nothing
			unadvised := s.finish(s.post(`{"run":"red"}`, "", http.StatusAccepted))
			f.setAIPolicy("--enable", "--failure-text", "all", "--browse-hosts", "docs.example")
			try := func(trouble http.HandlerFunc, calls int, want string, meanwhile func(cancel func())) {
				t.Helper()
				outside.makeTrouble(c.service, trouble)
				if got := c.try(s, unadvised, meanwhile); !strings.Contains(got, want) || len(outside.heard(c.service)) != calls {
					t.Errorf("got %q after %d calls, want %s after %d", got, len(outside.heard(c.service)), want, calls)
				}
			}

			try(refuseWith(http.StatusServiceUnavailable), 3, investigation.ProviderHTTPError, nil)
			// An agent passes on no headers. Left to itself, the first pause is shorter than a second.
			if calls := outside.heard(c.service); c.service != settings.Agent && len(calls) > 1 && calls[1].at.Sub(calls[0].at) < time.Second {
				t.Error("Retry-After was not honoured")
			}
			try(refuseWith(http.StatusUnauthorized), 1, investigation.ProviderHTTPError, nil)

			came, ended := make(chan struct{}, 9), make(chan struct{}, 9)
			try(hang(came, ended), 1, investigation.ProviderTimeout, func(func()) { <-came; <-ended })
			try(hang(came, ended), 1, investigation.StageCancelled, func(cancel func()) { <-came; cancel(); <-ended })

			outside.makeTrouble("", nil)
			if got := c.try(s, unadvised, nil); got != "" {
				t.Errorf("with no trouble, got %q", got)
			}
			f.wantNowhereStored(providerKey)
		})
	}
}

// try has the provider called, and returns the reason for any setback.
func (c troubleCase) try(s *server, unadvised investigation.Investigation, meanwhile func(cancel func())) string {
	s.Helper()
	if meanwhile == nil {
		meanwhile = func(func()) {}
	}
	if c.stage == "" {
		return s.audio(unadvised.ID, meanwhile)
	}
	inv, wantStatus := s.post(`{"run":"red","again":true}`, "", http.StatusAccepted), investigation.StatusCompleted
	meanwhile(func() {
		wantStatus = investigation.StatusCancelled
		s.request(http.MethodPost, s.API+"/v1/projects/default/investigations/"+inv.ID+"/cancel", "")
	})
	inv = s.finish(inv)

	verdicts := func(inv investigation.Investigation) string {
		return string(must(json.Marshal([]any{inv.Tests, inv.Failures})))
	}
	if inv.Status != wantStatus || verdicts(inv) != verdicts(unadvised) {
		s.Errorf("it ended as %s with\n%s\nwant %s with\n%s", inv.Status, verdicts(inv), wantStatus, verdicts(unadvised))
	}
	if history := fmt.Sprint(s.history(inv.WorkflowID)); strings.Contains(history, providerKey) || strings.Contains(history, testOutput) || !strings.Contains(history, "Froze") {
		s.Errorf("the history is %s", history)
	}
	if !strings.Contains(fmt.Sprint(inv.Provenance.Providers), c.service) {
		s.Errorf("its provenance is %+v", inv.Provenance)
	}
	// What is stored is compressed, so it is also looked at as it is read back.
	if all := string(must(json.Marshal(inv))); strings.Contains(all, providerKey) {
		s.Errorf("the investigation is %s", all)
	}
	return stageOf(inv, c.stage).Reason
}

// finish waits for an investigation to end.
func (s *server) finish(inv investigation.Investigation) investigation.Investigation {
	s.Helper()
	s.waitFor("the end of "+inv.ID, func() bool {
		_, body := s.request(http.MethodGet, s.API+"/v1/projects/default/investigations/"+inv.ID, "")
		return json.Unmarshal(body, &inv) == nil && !inv.Status.Open()
	})
	return inv
}

// audio asks for an investigation's audio, and returns what was said against that.
func (s *server) audio(id string, meanwhile func(cancel func())) string {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	cmd := s.commandUntil(ctx, "investigations", "audio", id, "--server", s.API)
	var sound bytes.Buffer
	if cmd.Stdout = &sound; cmd.Start() != nil {
		s.Fatal("cannot run inquest")
	}
	meanwhile(cancel)
	err := cmd.Wait()
	if said := fmt.Sprint(cmd.Stderr); strings.Contains(said, providerKey) || (err == nil) != (sound.String() == "ID3 and sound") {
		s.Errorf("got %q and %q (%v)", &sound, said, err)
	}
	if ctx.Err() != nil {
		return investigation.StageCancelled
	}
	return fmt.Sprint(cmd.Stderr)
}

func (f folder) wantNowhereStored(text string) {
	f.Helper()
	_ = filepath.WalkDir(f.data(), func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			f.Errorf("%s holds %q", path, text)
		}
		return nil
	})
}
