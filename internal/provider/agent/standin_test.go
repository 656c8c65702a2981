//go:build agents && linux

package agent_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const answer = `{"a":1}`

// toolCall is a call that the stand-in asks for. Its input is JSON, or for Codex's exec a script.
type toolCall struct{ name, input string }

// standIn answers as each agent's service: with each of its calls in turn, and then with the answer.
type standIn struct {
	mu      sync.Mutex
	calls   []toolCall
	refuses bool

	heard   strings.Builder // every request's headers and body
	offered []string
}

// tool has the ways in which the services declare one.
type tool struct {
	Name, Type           string
	Function             struct{ Name string }
	Tools                []tool
	FunctionDeclarations []tool
}

func (s *standIn) note(tools []tool) {
	for _, t := range tools {
		if inner := slices.Concat(t.Tools, t.FunctionDeclarations); len(inner) > 0 {
			s.note(inner)
		} else if name := cmp.Or(t.Name, t.Function.Name, t.Type, "an empty tool"); !slices.Contains(s.offered, name) {
			s.offered = append(s.offered, name)
		}
	}
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintln(&s.heard, r.URL, r.Header, string(body))
	var request struct {
		Tools []tool
		Input []struct{ Tools []tool }
	}
	_ = json.Unmarshal(body, &request) // not every request has a body
	s.note(request.Tools)
	for _, item := range request.Input {
		s.note(item.Tools)
	}

	path := r.URL.Path
	switch {
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired)
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusNotFound)
	case strings.HasSuffix(path, "/token"):
		fmt.Fprint(w, `{"access_token":"renewed-token","refresh_token":"renewed-refresh","expires_in":3600,"token_type":"Bearer"}`)
	case s.refuses:
		http.Error(w, `{"error":{"code":400,"message":"refused"}}`, http.StatusBadRequest)
	case strings.HasSuffix(path, ":generateContent"): // Gemini CLI chooses a model
		fmt.Fprint(w, geminiEvent(`{"text":"{\"complexity_reasoning\":\"x\",\"complexity_score\":1}"}`))
	case strings.HasSuffix(path, "/messages"):
		stream(w, claudeEvents(s.next())...)
	case strings.HasSuffix(path, "/responses"):
		stream(w, `{"type":"response.output_item.done","item":`+codexItem(s.next())+`}`, `{"type":"response.completed","response":{"id":"r"}}`)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		stream(w, geminiEvent(geminiPart(s.next())))
	case strings.HasSuffix(path, "/chat/completions"):
		stream(w, `{"id":"r","choices":[{"index":0,`+kimiChoice(s.next())+`}]}`)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// next returns a call with no name once all are made.
func (s *standIn) next() (call toolCall) {
	if len(s.calls) > 0 {
		call, s.calls = s.calls[0], s.calls[1:]
	}
	return call
}

func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		var named struct{ Type string }
		if json.Unmarshal([]byte(event), &named) == nil && named.Type != "" {
			fmt.Fprintf(w, "event: %s\n", named.Type)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func claudeEvents(call toolCall) []string {
	call = cmp.Or(call, toolCall{"StructuredOutput", answer})
	return []string{
		fmt.Sprintf(`{"type":"message_start","message":{"id":%q,"role":"assistant","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`, call.name),
		fmt.Sprintf(`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":%q,"name":%[1]q,"input":{}}}`, call.name),
		fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":%q}}`, call.input),
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func codexItem(call toolCall) string {
	switch {
	case call.name == "":
		return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]}`, answer)
	case json.Valid([]byte(call.input)):
		return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%[1]q,"arguments":%q}`, call.name, call.input)
	default:
		return fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%[1]q,"input":%q}`, call.name, call.input)
	}
}

func geminiEvent(part string) string {
	return `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[` + part + `]}}]}`
}

func geminiPart(call toolCall) string {
	if call.name == "" {
		return fmt.Sprintf(`{"text":%q}`, answer)
	}
	return fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.name, call.input)
}

func kimiChoice(call toolCall) string {
	if call.name == "" {
		return fmt.Sprintf(`"finish_reason":"stop","delta":{"role":"assistant","content":%q}`, answer)
	}
	return fmt.Sprintf(`"finish_reason":"tool_calls","delta":{"role":"assistant","tool_calls":[`+
		`{"index":0,"id":%q,"type":"function","function":{"name":%[1]q,"arguments":%q}}]}`, call.name, call.input)
}
