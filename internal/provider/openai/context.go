package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// listedModel has what servers say of a model's context: llama.cpp in meta, vLLM as max_model_len, and Ollama and others as context_length.
type listedModel struct {
	ID, Model     string
	ContextLength int `json:"context_length"`
	MaxModelLen   int `json:"max_model_len"`
	Meta          struct {
		Context int `json:"n_ctx"`
	}
}

// ollamaContext is the least that Ollama gives a model unless it is told otherwise.
const ollamaContext = 4096

// Context returns how many tokens a prompt and its reply may have together, or 0 if the server does not say.
// Only a number that the server gave is kept, as Ollama tells it only once the model is loaded.
func (m *Model) Context(ctx context.Context) int {
	if known := m.context.Load(); known > 0 {
		return int(known)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	type list struct{ Data, Models []listedModel }
	get := func(url string) list {
		got, _ := provider.Fetch[list](ctx, provider.Request{Method: http.MethodGet, URL: url, Header: m.header()}) // not every server has it
		return got
	}
	base, fallback := strings.TrimSuffix(m.prompter.URL, "/chat/completions"), 0
	tokens := m.contextAmong(get(base + "/models").Data)
	if root, ok := strings.CutSuffix(base, "/v1"); ok && tokens == 0 {
		if loaded := get(root + "/api/ps").Models; loaded != nil {
			tokens, fallback = m.contextAmong(loaded), ollamaContext
		}
	}
	m.context.Store(int64(tokens))
	return cmp.Or(tokens, fallback)
}

func (m *Model) contextAmong(models []listedModel) int {
	for _, listed := range models {
		name := cmp.Or(listed.ID, listed.Model)
		isOnly := len(models) == 1 && listed.Meta.Context > 0 // llama.cpp answers to any name
		if name == m.model || name == m.model+":latest" || isOnly {
			return cmp.Or(listed.Meta.Context, listed.MaxModelLen, listed.ContextLength)
		}
	}
	return 0
}

// fit shortens a prompt so that it leaves room for the reply. A server that is sent more may silently drop its start, and so the instructions.
func (m *Model) fit(ctx context.Context, prompt investigation.Prompt) (investigation.Prompt, error) {
	// With SmolLM2's small vocabulary, the JSON of a case has about 2.5 bytes to a token, and instructions 3.8.
	const bytesPerFourTokens, proseBytesPerToken, longestReply = 10, 3.5, 4096
	tokens := m.Context(ctx)
	if tokens == 0 {
		return prompt, nil
	}
	room := (tokens - min(tokens/5, longestReply) - int(float64(len(prompt.System))/proseBytesPerToken)) * bytesPerFourTokens / 4
	if len(prompt.User) > room && prompt.Shorten != nil {
		prompt.User = prompt.Shorten(room)
	}
	if len(prompt.User) > room {
		return prompt, &provider.Error{Provider: m.prompter.Name, Reason: investigation.ProviderRefused,
			What: fmt.Sprintf("has a context of %d tokens, which is too short for this prompt: start its server with a longer one", tokens)}
	}
	return prompt, nil
}
