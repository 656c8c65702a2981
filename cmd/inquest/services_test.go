package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const (
	// providerKey is every provider's key. It has no shape that masking would know.
	providerKey = "keyofaprovider"
	pageText    = "words that only the captured page has"
)

// services stands in for every hosted service, each below a path of its name.
type services struct {
	*httptest.Server
	mu sync.Mutex
	// trouble, if set, answers in place of the service called troubled.
	troubled string
	trouble  http.HandlerFunc
	requests map[string][]serviceRequest
}

type serviceRequest struct {
	at   time.Time
	text string // its URL and body
}

func newServices(t *testing.T) *services {
	s := &services{requests: map[string][]serviceRequest{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

// variables configures every provider, with one of the models.
func (s *services) variables(model string) []string {
	variables := map[string][]string{
		settings.Gemini: {"GEMINI_API_KEY=" + providerKey, "INQUEST_GEMINI_URL=" + s.URL + "/gemini"},
		settings.OpenAI: {"INQUEST_MODEL_KEY=" + providerKey, "INQUEST_MODEL_URL=" + s.URL + "/openai/v1", "INQUEST_MODEL=small", "INQUEST_MODEL_CONTEXT=4096"},
		settings.Agent:  {"INQUEST_AGENT=claude", "ANTHROPIC_API_KEY=" + providerKey, "ANTHROPIC_BASE_URL=" + s.URL + "/agent"},
	}[model]
	for _, name := range []string{"serpapi", "browserbase", "tabpfn", "elevenlabs"} {
		variables = append(variables, strings.ToUpper(name)+"_API_KEY="+providerKey, "INQUEST_"+strings.ToUpper(name)+"_URL="+s.URL+"/"+name)
	}
	return append(variables, "ELEVENLABS_VOICE_ID=voice")
}

// claude is the agent's stand-in: a program that hands its prompt to the service.
func claude() {
	reply, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL"), "", os.Stdin)
	if err != nil {
		os.Exit(1)
	}
	defer reply.Body.Close()
	_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"is_error": reply.StatusCode != 200, "api_error_status": reply.StatusCode, "result": string(must(io.ReadAll(reply.Body)))})
}

func (s *services) makeTrouble(service string, trouble http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.troubled, s.trouble = service, trouble
	clear(s.requests)
}

func (s *services) heard(service string) []serviceRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[service]
}

func (s *services) allHeard(service string) (text string) {
	for _, r := range s.heard(service) {
		text += r.text + "\n"
	}
	return text
}

var failureID = regexp.MustCompile(`[0-9a-f]{16}-failure`)

func (s *services) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	service := strings.Split(r.URL.Path, "/")[1]
	s.mu.Lock()
	s.requests[service] = append(s.requests[service], serviceRequest{time.Now(), r.URL.String() + " " + string(body)})
	trouble, troubled := s.trouble, s.troubled
	rows := 0
	if all := s.requests["storage"]; len(all) > 0 {
		rows = strings.Count(all[len(all)-1].text, "\n") - 1
	}
	s.mu.Unlock()
	if service == troubled {
		trouble(w, r)
		return
	}

	// The model says one thing that holds, and one that does not.
	answer := strings.ReplaceAll(`{"hypotheses":[{"cause":"timeout","summary":"It waits too long.","claims":[{"kind":"quote","evidence":"ID","value":"timed out"}]},
		{"cause":"network","summary":"","claims":[{"kind":"quote","evidence":"ID","value":"connection reset"}]}]}`, "ID", string(failureID.Find(body)))
	if !failureID.Match(body) {
		answer = `{"ok":true}`
	}
	file := `{"signed_urls":["` + s.URL + `/storage?signature=` + providerKey + `"]}`
	_, _ = io.WriteString(w, map[string]string{
		"serpapi":     `{"search_metadata":{"status":"Success"},"organic_results":[{"link":"https://elsewhere.example/"},{"link":"https://docs.example/timeouts","title":"` + pageText + `"}]}`,
		"browserbase": `{"statusCode":200,"content":"<script>` + pageText + `"}`,
		"gemini":      fmt.Sprintf(`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":%q}]}}]}`, answer),
		"openai":      fmt.Sprintf(`{"choices":[{"message":{"content":%q}}]}`, answer),
		"agent":       answer,
		"tabpfn": `{"x_train_info":` + file + `,"y_train_info":` + file + `,"x_test_info":` + file + `,"fitted_train_set_id":"f","status":"completed",` +
			`"prediction":[` + strings.Repeat("[0.9,0.1],", max(rows-1, 0)) + `[0.2,0.8]]}`,
		"elevenlabs": "ID3 and sound",
	}[service])
}

// importRedRun stores enough flakes and breaks to learn from, and then the run "red",
// in which two tests fail for the first time.
func (f folder) importRedRun() {
	csv := "run,started_at,suite,test,outcome,message\n"
	row := func(run any, hour int, test string, failed bool, message string) {
		csv += fmt.Sprintf("%v,%s,cart,%s,%s,%s\n", run, time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339), test, map[bool]string{true: "failed", false: "passed"}[failed], message)
	}
	for run := range 60 {
		row(run, run, "flakes", run%4 == 0, "busy")
		row(run, run, "breaks", run > 20 && run < 40, "boom")
	}
	for _, test := range []string{"test_adds[card]", "test_removes"} {
		row("red", 60, test, true, "timed out on 10.1.2.3: "+testOutput+" password=hunter2hunter2")
	}
	path := filepath.Join(f.dir, "history.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		f.Fatal(err)
	}
	result[flake.ImportReceipt](f, f.command("import", path))
}

func (f folder) setAIPolicy(flags ...string) {
	f.Helper()
	result[settings.AIPolicy](f, f.command(append([]string{"admin", "ai-policy"}, flags...)...))
}

func stageOf(inv investigation.Investigation, name investigation.StageName) (stage investigation.Stage) {
	for _, s := range inv.Stages {
		if s.Name == name {
			stage = s
		}
	}
	return stage
}
