package provider_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/browse"
	"github.com/inquest-ci/inquest/internal/provider/elevenlabs"
	"github.com/inquest-ci/inquest/internal/provider/gemini"
	"github.com/inquest-ci/inquest/internal/provider/openai"
	"github.com/inquest-ci/inquest/internal/provider/serpapi"
	"github.com/inquest-ci/inquest/internal/provider/tabpfn"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

const key = "a-key-that-must-not-show"

// exchange is one request that a service expects, and its reply.
type exchange struct {
	// wants are what the request's line, headers and body must hold; or with "!", must not.
	wants  []string
	status int
	body   string
}

func ok(body string, wants ...string) exchange { return exchange{wants, http.StatusOK, body} }

func fails(status int, body string) exchange { return exchange{status: status, body: body} }

// dropped is a request that arrives, and whose connection then ends with no reply.
var dropped exchange

// serve answers exactly the exchanges, in order. SELF in a reply is its own URL.
func serve(t *testing.T, exchanges []exchange) string {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		request := fmt.Sprintf("%s %s %v %s", r.Method, r.URL, r.Header, body)
		if len(exchanges) == 0 {
			t.Errorf("one request too many: %s", request)
			return
		}
		e := exchanges[0]
		exchanges = exchanges[1:]
		for _, want := range e.wants {
			if text, absent := strings.CutPrefix(want, "!"); strings.Contains(request, text) == absent {
				t.Errorf("want %q in %s", want, request)
			}
		}
		if e.status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "http://"+r.Host+"/elsewhere")
		w.WriteHeader(e.status)
		_, _ = io.WriteString(w, strings.ReplaceAll(e.body, "SELF", "http://"+r.Host))
	}))
	t.Cleanup(func() {
		if server.Close(); len(exchanges) > 0 {
			t.Errorf("%d requests never came", len(exchanges))
		}
	})
	return server.URL
}

type call func(context.Context, provider.Settings) (any, error)

var prompt = investigation.Prompt{System: "the rules", User: "the case", Schema: []byte(`{"type":"object"}`)}

func search(ctx context.Context, s provider.Settings) (any, error) {
	return serpapi.New(s).Search(ctx, "a b")
}

func fetch(ctx context.Context, s provider.Settings) (any, error) {
	page, err := browse.NewBrowserbase(s).Fetch(ctx, "https://docs.example/a")
	return string(page), err
}

func askGemini(ctx context.Context, s provider.Settings) (any, error) {
	return gemini.New(s, "").Ask(ctx, prompt)
}

func askOpenAI(ctx context.Context, s provider.Settings) (any, error) {
	return openai.New(s, "local", 8192).Ask(ctx, prompt)
}

func predict(ctx context.Context, s provider.Settings) (any, error) {
	return tabpfn.New(s).Predict(ctx, [][]float64{{1, 0.5}, {2, 0}}, []bool{true, false}, [][]float64{{3, 1}})
}

func speak(ctx context.Context, s provider.Settings) (any, error) { return speakAs(ctx, s, "voice") }

func speakAnyhow(ctx context.Context, s provider.Settings) (any, error) { return speakAs(ctx, s, "") }

func speakAs(ctx context.Context, s provider.Settings, voice string) (any, error) {
	audio, err := elevenlabs.New(s, voice).Speak(ctx, "hello")
	if err != nil {
		return nil, err
	}
	defer audio.Close()
	sound, err := io.ReadAll(audio)
	return string(sound), err
}

func candidate(finish, parts string) string {
	return `{"candidates":[{"finishReason":"` + finish + `","content":{"parts":[` + parts + `]}}]}`
}

func choice(finish, message string) string {
	return `{"choices":[{"finish_reason":"` + finish + `","message":{` + message + `}}]}`
}

func TestEachServicesRepliesOddOnesIncluded(t *testing.T) {
	uploads := []exchange{
		ok(`{"train_set_upload_id":"t","x_train_info":{"signed_urls":["SELF/x1","SELF/x2"],"required_headers":{"x-goog":"1"}},"y_train_info":{"signed_urls":["SELF/y"]}}`,
			"POST /tabpfn/prepare_train_set_upload", "Bearer "+key, "Prior-Client-Version", `{"x_train_info":{"format":"csv"},"y_train_info":{"format":"csv"}}`),
		ok("", "PUT /x1", "X-Goog:[1]", "c0,c1\n1,", "!"+key), ok("", "PUT /x2", "0.5\n2,0\n"), ok("", "PUT /y", "c0\n1\n0\n"),
	}
	fitted := append(uploads[:4:4],
		ok(`{"fitted_train_set_id":"f","status":"pending"}`, `{"train_set_upload_id":"t","task_config":{"task":"classification"}}`),
		fails(500, ""), ok(`{"status":"completed"}`, "get_fit_status", `"f"`),
		ok(`{"test_set_upload_id":"u","x_test_info":{"signed_urls":["SELF/z"]}}`, `"fitted_train_set_id":"f"`), ok("", "c0,c1\n3,1\n"))
	running := exchange{status: http.StatusAccepted, body: `{"fitted_test_set_id":"p","status":"pending","retry_in_secs":0}`}
	after := func(first []exchange, then ...exchange) []exchange {
		return append(first[:len(first):len(first)], then...)
	}

	for name, c := range map[string]struct {
		call
		exchanges []exchange
		want      string // the result, or the error's reason
	}{
		"serpapi: distinct https pages": {search, []exchange{ok(`{"search_metadata":{"status":"Success"},"organic_results":[{"link":"https://A.example:443/p?utm_source=x#top","title":"T"},
			{"link":"https://a.example/p/"},{"link":"http://b.example/"},{"link":"https://me@c.example/"},{"link":"javascript:x"},{"snippet":[]},{"link":"https://d.example/?q=1","snippet":"`+key+`"}]}`,
			"GET /search.json?api_key="+key+"&engine=google&q=a+b")}, "[{https://a.example/p T } {https://d.example/?q=1  [masked]}]"},
		"serpapi: no hits":            {search, []exchange{ok(`{"search_metadata":{"status":"Success"},"error":"no results"}`)}, "[]"},
		"serpapi: a failed search":    {search, []exchange{ok(`{"search_metadata":{"status":"Error"},"error":"x"}`)}, "provider_bad_reply"},
		"serpapi: too fast":           {search, []exchange{fails(429, `{"error":"throughput"}`), ok(`{"search_metadata":{"status":"Success"}}`)}, "[]"},
		"serpapi: out of searches":    {search, []exchange{fails(429, `{"error":"Your account has run out of searches."}`)}, "budget_exhausted"},
		"serpapi: a proxy's page":     {search, []exchange{ok("<html>" + key)}, "provider_bad_reply"},
		"serpapi: a redirect":         {search, []exchange{fails(302, "")}, "provider_http_error"},
		"browserbase: a page":         {fetch, []exchange{ok(`{"statusCode":200,"content":"hi"}`, "POST /v1/fetch", "X-Bb-Api-Key:["+key, `"allowRedirects":false`)}, "hi"},
		"browserbase: in base64":      {fetch, []exchange{ok(`{"statusCode":200,"content":"aGk=","encoding":"base64"}`)}, "hi"},
		"browserbase: page redirects": {fetch, []exchange{ok(`{"statusCode":301}`)}, "page_refused"},
		"browserbase: page is gone":   {fetch, []exchange{ok(`{"statusCode":404,"content":"no"}`)}, "page_refused"},
		"browserbase: 502 is final":   {fetch, []exchange{fails(502, "")}, "page_refused"},
		"browserbase: too large":      {fetch, []exchange{ok(`{"statusCode":200,"content":"` + strings.Repeat("a", 1<<20+1) + `"}`)}, "page_refused"},
		"browserbase: plan used up":   {fetch, []exchange{fails(402, "")}, "budget_exhausted"},

		"gemini: thoughts are left out": {askGemini, []exchange{ok(candidate("STOP", `{"text":"hm","thought":true},{"text":"{}"}`),
			"POST /v1beta/models/gemma-4-31b-it:generateContent", "X-Goog-Api-Key:["+key, "systemInstruction", `"responseJsonSchema":{"type":"object"}`, "application/json")}, "{}"},
		"gemini: no system instruction": {askGemini, []exchange{fails(400, `{"error":{"code":400,"message":"Developer instruction is not enabled for it"}}`),
			ok(candidate("STOP", `{"text":"{}"}`), `the rules\n\nthe case`, "!systemInstruction", "!responseJsonSchema")}, "{}"},
		"gemini: blocked":       {askGemini, []exchange{ok(`{"promptFeedback":{"blockReason":"SAFETY"}}`)}, "provider_refused"},
		"gemini: recitation":    {askGemini, []exchange{ok(candidate("RECITATION", `{"text":"{}"}`))}, "provider_refused"},
		"gemini: out of tokens": {askGemini, []exchange{ok(candidate("MAX_TOKENS", `{"text":"{"}`))}, "provider_bad_reply"},
		"gemini: only thoughts": {askGemini, []exchange{ok(candidate("STOP", `{"text":"hm","thought":true}`))}, "provider_bad_reply"},
		"gemini: no content":    {askGemini, []exchange{ok(`{"candidates":[{"finishReason":"STOP"}]}`)}, "provider_bad_reply"},
		"gemini: another shape": {askGemini, []exchange{ok(`{"candidates":"x"}`)}, "provider_bad_reply"},
		"gemini: not JSON":      {askGemini, []exchange{ok(`<html>`)}, "provider_bad_reply"},
		"gemini: a bad key":     {askGemini, []exchange{fails(400, `{"error":{"code":400,"message":"API key not valid: `+key+`"}}`)}, "provider_http_error"},
		"gemini: a long delay":  {askGemini, []exchange{fails(429, `{"error":{"code":429,"details":[{"retryDelay":"3400s"}]}}`)}, "provider_http_error"},
		"gemini: a daily quota": {askGemini, []exchange{fails(429, `{"error":{"code":429,"details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"1s"}]}}`)}, "budget_exhausted"},

		"openai: the schema is nested": {askOpenAI, []exchange{ok(choice("stop", `"content":"<think>hm</think>{}","reasoning":"hm"`),
			"POST /v1/chat/completions", "Bearer "+key, `"response_format":{"type":"json_schema","json_schema":{"name":"reply","schema":{"type":"object"}}}`)}, "{}"},
		"openai: no schemas":    {askOpenAI, []exchange{fails(400, "unknown response_format"), ok(choice("stop", `"content":"{}"`), "!response_format")}, "{}"},
		"openai: only thoughts": {askOpenAI, []exchange{ok(choice("stop", `"content":"<think>hm</think> "`))}, "provider_bad_reply"},
		"openai: truncated":     {askOpenAI, []exchange{ok(choice("length", `"content":"{"`))}, "provider_bad_reply"},
		"openai: a refusal":     {askOpenAI, []exchange{ok(choice("stop", `"content":null,"refusal":"no"`))}, "provider_refused"},
		"openai: no choices":    {askOpenAI, []exchange{ok(`{}`)}, "provider_bad_reply"},
		"openai: out of cash":   {askOpenAI, []exchange{fails(429, `{"error":{"code":"insufficient_quota"}}`)}, "budget_exhausted"},

		"tabpfn: every step":        {predict, after(fitted, ok(`{"prediction":[[0.25,0.75]]}`, `"output_type":"probas"`, `"test_set_upload_id":"u"`)), "[0.75]"},
		"tabpfn: a streamed error":  {predict, after(fitted, ok(`  {"_streamed_error":true,"prediction":[[0,1]]}`)), "provider_bad_reply"},
		"tabpfn: one column":        {predict, after(fitted, ok(`{"prediction":[[1]]}`)), "provider_bad_reply"},
		"tabpfn: a failed fit":      {predict, after(uploads, ok(`{"fitted_train_set_id":"f"}`), ok(`{"status":"failed","error":"x"}`)), "provider_bad_reply"},
		"tabpfn: no fit is resent":  {predict, after(uploads, fails(500, "")), "provider_http_error"},
		"tabpfn: no upload address": {predict, []exchange{ok(`{}`)}, "provider_bad_reply"},
		"tabpfn: too old":           {predict, []exchange{fails(426, "")}, "provider_http_error"},

		"tabpfn: a 503 on fit":        {predict, after(uploads, fails(503, "")), "provider_http_error"},
		"tabpfn: a 503 on predict":    {predict, after(fitted, fails(503, "")), "provider_http_error"},
		"tabpfn: a 504 on predict":    {predict, after(fitted, fails(504, "")), "provider_http_error"},
		"tabpfn: a dropped fit":       {predict, after(uploads, dropped), "provider_unreachable"},
		"tabpfn: a dropped predict":   {predict, after(fitted, dropped), "provider_unreachable"},
		"tabpfn: a failed prediction": {predict, after(fitted, running, ok(`{"status":"failed"}`)), "provider_bad_reply"},
		"tabpfn: still running": {predict, after(fitted, running, fails(500, ""), dropped, ok(`{"status":"queued"}`),
			ok(`{"status":"completed","prediction":[[0.25,0.75]]}`, "POST /tabpfn/get_predict_result", `{"fitted_test_set_id":"p"}`)), "[0.75]"},

		"elevenlabs: audio":      {speak, []exchange{ok("ID3sound", "POST /v1/text-to-speech/voice?output_format=mp3_44100_128", "Xi-Api-Key:["+key, `"text":"hello"`)}, "ID3sound"},
		"elevenlabs: quota":      {speak, []exchange{fails(401, `{"detail":{"status":"quota_exceeded"}}`)}, "budget_exhausted"},
		"elevenlabs: a list":     {speak, []exchange{fails(422, `{"detail":[{"msg":"x"}]}`)}, "provider_http_error"},
		"elevenlabs: not an MP3": {speak, []exchange{ok(`{"detail":"x"}`)}, "provider_bad_reply"},
		"elevenlabs: nothing":    {speak, []exchange{ok("")}, "provider_bad_reply"},

		"elevenlabs: a paid voice": {speak, []exchange{fails(402, `{"detail":{"code":"paid_plan_required","status":"payment_required"}}`)}, "provider_http_error"},
		"elevenlabs: no credits":   {speak, []exchange{fails(402, `{"detail":{"code":"insufficient_credits"}}`)}, "budget_exhausted"},
		"elevenlabs: no voices":    {speakAnyhow, []exchange{ok(`{"voices":[]}`)}, "not_configured"},
		"elevenlabs: the account's voice": {speakAnyhow, []exchange{
			ok(`{"voices":[{"voice_id":"library","category":"generated","sharing":{"status":"copied"}},{"voice_id":"clone","category":"cloned"},
				{"voice_id":"designed","category":"generated","sharing":null}]}`, "GET /v2/voices", "Xi-Api-Key:["+key),
			ok("ID3sound", "/text-to-speech/designed?"),
		}, "ID3sound"},
		"elevenlabs: a key that only speaks": {speakAnyhow, []exchange{fails(401, `{"detail":{"status":"missing_permissions"}}`), ok("ID3sound", "/text-to-speech/JBF")}, "ID3sound"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := c.call(t.Context(), provider.Settings{Key: key, URL: serve(t, c.exchanges), Timeout: time.Minute})
			got := fmt.Sprint(result)
			if failure, ok := errors.AsType[*provider.Error](err); ok {
				got = failure.Reason
				if all := fmt.Sprintf("%+v", *failure); strings.Contains(all, key) || failure.Provider == "" {
					t.Errorf("the error is %s", all)
				}
			}
			if got != c.want {
				t.Errorf("got %s (%v), want %s", flake.Clip(got, 200), err, c.want)
			}
		})
	}
}

func TestAModelThatRefusedASchemaIsNotSentAnother(t *testing.T) {
	plain := ok(choice("stop", `"content":"{}"`), "!response_format")
	model := openai.New(provider.Settings{URL: serve(t, []exchange{fails(400, "unknown response_format"), plain, plain})}, "local", 8192)
	for range 2 {
		if answer, err := model.Ask(t.Context(), prompt); answer != "{}" || err != nil {
			t.Errorf("got %q and %v", answer, err)
		}
	}
}

func TestAKeyInAURLIsNotInAConnectionsError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := search(t.Context(), provider.Settings{Key: key, URL: server.URL, Tries: 1})
	if failure, ok := errors.AsType[*provider.Error](err); !ok || failure.Reason != investigation.ProviderUnreachable || strings.Contains(fmt.Sprintf("%+v", *failure), "api_key") {
		t.Errorf("got %#v", err)
	}
}
