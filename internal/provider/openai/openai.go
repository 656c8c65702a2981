// Package openai asks a model behind an OpenAI-compatible endpoint, such as that
// of llama.cpp, Ollama or vLLM.
package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Model is one model.
type Model struct {
	prompter provider.Prompter
	model    string
	// context is in tokens, or 0 until that is known.
	context atomic.Int64
}

// New returns a model. The URL may be the server's, its API's, or the endpoint's own.
// Context, in tokens, is 0 if the server is to be asked.
func New(s provider.Settings, model string, context int) *Model {
	caller := provider.NewCaller(settings.OpenAI, s, "", 4*time.Minute) // a local one can be slow
	if u, err := url.Parse(caller.URL); err == nil {
		if u.Path == "" {
			u.Path = "/v1"
		}
		u.Path = strings.TrimSuffix(u.Path, "/chat/completions") + "/chat/completions"
		caller.URL = u.String()
	}
	m := &Model{prompter: provider.Prompter{Caller: caller, Unsupported: unsupported}, model: model}
	m.context.Store(int64(context))
	return m
}

// Name returns the provider's name and the model's.
func (m *Model) Name() (string, string) { return m.prompter.Name, m.model }

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
	Format   *format   `json:"response_format,omitempty"`
}

// format nests the schema, since a schema placed directly in it is silently ignored.
type format struct {
	Type   string `json:"type"`
	Schema struct {
		Name   string          `json:"name"`
		Schema json.RawMessage `json:"schema"`
	} `json:"json_schema"`
}

type reply struct {
	Choices []struct {
		Message      struct{ Content, Refusal string }
		FinishReason string `json:"finish_reason"`
	}
}

// Ask returns the model's reply, without its thoughts.
func (m *Model) Ask(ctx context.Context, prompt investigation.Prompt) (string, error) {
	if m.model == "" {
		return "", &provider.Error{Provider: m.prompter.Name, Reason: investigation.NotConfigured, What: "needs a model's name: set INQUEST_MODEL"}
	}
	prompt, err := m.fit(ctx, prompt)
	if err != nil {
		return "", err
	}
	return m.prompter.Ask(ctx, prompt, m.complete)
}

func (m *Model) header() http.Header {
	header := http.Header{}
	if m.prompter.Key != "" {
		header.Set("Authorization", "Bearer "+m.prompter.Key)
	}
	return header
}

var (
	unsupported = lazy.Compile(`(?i)response_format|json_schema|system role`)
	tooLong     = lazy.Compile(`exceed_context_size|context_length_exceeded|maximum context length`)
	thoughts    = lazy.Compile(`(?s)^.*?</think>`)
)

func (m *Model) complete(ctx context.Context, prompt investigation.Prompt, plain bool) (string, error) {
	body := request{Model: m.model, Messages: []message{{"user", prompt.Whole()}}}
	if !plain {
		body.Messages, body.Format = []message{{"system", prompt.System}, {"user", prompt.User}}, &format{Type: "json_schema"}
		body.Format.Schema.Name, body.Format.Schema.Schema = "reply", prompt.Schema
	}
	got, err := provider.Fetch[reply](ctx, provider.Request{Method: http.MethodPost, URL: m.prompter.URL, Header: m.header(), JSON: body, Refine: func(e *provider.Error, _ int) {
		if strings.Contains(e.Detail, "insufficient_quota") {
			e.OutOfQuota()
		} else if tooLong.MatchString(e.Detail) {
			e.What, e.Transient = "says that the prompt is too long: set INQUEST_MODEL_CONTEXT to fewer tokens than its context has", false
		}
	}})
	if err != nil {
		return "", err
	}
	if len(got.Choices) == 0 {
		return "", provider.BadReply("gave no answer")
	}

	switch choice := got.Choices[0]; {
	case choice.FinishReason == "length":
		return "", provider.BadReply("ran out of tokens before it had answered: give the model a longer context")
	case choice.FinishReason == "content_filter" || choice.Message.Refusal != "":
		return "", &provider.Error{Reason: investigation.ProviderRefused, What: "refused the prompt"}
	default:
		return thoughts.ReplaceAllString(choice.Message.Content, ""), nil
	}
}
