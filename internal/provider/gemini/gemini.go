// Package gemini asks Gemini and Gemma models, through Google's API.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/genai"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const defaultModel = "gemma-4-31b-it"

// Model is one model.
type Model struct {
	prompter provider.Prompter
	model    string
}

// New returns a model, or if its name is empty the default one.
func New(s provider.Settings, model string) *Model {
	caller := provider.NewCaller(settings.Gemini, s, "https://generativelanguage.googleapis.com", 2*time.Minute)
	return &Model{provider.Prompter{Caller: caller, Unsupported: unsupported}, cmp.Or(model, defaultModel)}
}

// Name returns the provider's name and the model's.
func (m *Model) Name() (string, string) { return m.prompter.Name, m.model }

// Ask returns the model's reply, without its thoughts.
func (m *Model) Ask(ctx context.Context, prompt investigation.Prompt) (string, error) {
	return m.prompter.Ask(ctx, prompt, m.generate)
}

var unsupported = lazy.Compile(`(?i)developer instruction is not enabled|json mode is not enabled|(?:system.?instruction|schema).*not (?:enabled|supported)`)

func (m *Model) generate(ctx context.Context, prompt investigation.Prompt, plain bool) (_ string, err error) {
	defer func() {
		if recover() != nil { // the library takes a reply's shape on trust
			err = provider.UnusualReply("")
		}
	}()
	var seen witness
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: m.prompter.Key, HTTPClient: provider.NewHTTPClient(&seen),
		HTTPOptions: genai.HTTPOptions{BaseURL: m.prompter.URL + "/", APIVersion: "v1beta"},
	})
	if err != nil { // its text would hold the whole configuration
		return "", &provider.Error{Reason: investigation.NotConfigured, What: "cannot be set up: check GEMINI_API_KEY"}
	}
	const roomToThink = 8192
	text, config := prompt.Whole(), &genai.GenerateContentConfig{MaxOutputTokens: roomToThink}
	if !plain {
		text, config.SystemInstruction = prompt.User, genai.NewContentFromText(prompt.System, genai.RoleUser)
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", prompt.Schema
	}

	reply, err := client.Models.GenerateContent(ctx, m.model, genai.Text(text), config)
	switch {
	case err != nil && seen.status >= http.StatusMultipleChoices:
		return "", statusError(seen, err)
	case err != nil && seen.status != 0 && !errors.Is(err, io.ErrUnexpectedEOF):
		return "", provider.UnusualReply("")
	case err != nil:
		return "", err
	case len(reply.Candidates) == 0 || reply.Candidates[0] == nil:
		return "", &provider.Error{Reason: investigation.ProviderRefused, What: "blocked the prompt"}
	}
	return textOf(reply.Candidates[0])
}

func textOf(c *genai.Candidate) (string, error) {
	var text strings.Builder
	for _, part := range cmp.Or(c.Content, new(genai.Content)).Parts {
		if part != nil && !part.Thought {
			text.WriteString(part.Text)
		}
	}
	switch {
	case c.FinishReason == genai.FinishReasonMaxTokens:
		return "", provider.BadReply("ran out of tokens before it had answered")
	case c.FinishReason != genai.FinishReasonStop:
		return "", &provider.Error{Reason: investigation.ProviderRefused, What: "stopped before it had answered", Detail: string(c.FinishReason)}
	default:
		return text.String(), nil
	}
}

func statusError(seen witness, err error) *provider.Error {
	failure, _ := errors.AsType[genai.APIError](err)
	e := provider.StatusError(seen.status, seen.header, failure.Message)
	if strings.Contains(failure.Message, "API key") {
		e.What = "did not accept its key"
	}
	var details []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
	if text, err := json.Marshal(failure.Details); err != nil || json.Unmarshal(text, &details) != nil {
		return e
	}
	for _, d := range details {
		if delay, err := time.ParseDuration(d.RetryDelay); err == nil {
			e.Wait = max(e.Wait, delay)
		}
		for _, v := range d.Violations {
			if strings.Contains(v.QuotaID, "PerDay") {
				e.OutOfQuota()
			}
		}
	}
	return e
}

// witness notes the status and headers that the library drops, and bounds the body.
type witness struct {
	status int
	header http.Header
}

func (w *witness) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		w.status, w.header, reply.Body = reply.StatusCode, reply.Header, http.MaxBytesReader(nil, reply.Body, provider.LongestReply)
	}
	return reply, err
}
