package starter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Request is the input of the Investigate workflow. Give either Run or Test.
type Request struct {
	// Org and Project are both "default" if empty.
	Org     string `json:"org,omitempty"`
	Project string `json:"project"`
	// Run is the id of a CI run.
	Run string `json:"run,omitempty"`
	// Test is a test's id, its suite::name, or a part of that which only one test has.
	Test string `json:"test,omitempty"`
	// Again makes a new revision even if these uploads have been investigated.
	Again bool `json:"again,omitempty"`
}

// UnmarshalJSON also takes a run id written as a number, as people type it. It
// refuses a field that it does not know.
func (r *Request) UnmarshalJSON(data []byte) error {
	type fields Request
	loose := struct {
		*fields
		Run json.RawMessage `json:"run"`
	}{fields: (*fields)(r)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&loose)
	if err == nil && len(loose.Run) > 0 {
		if first := loose.Run[0]; first >= '0' && first <= '9' {
			r.Run = string(loose.Run)
		} else {
			err = json.Unmarshal(loose.Run, &r.Run)
		}
	}
	if err != nil {
		return fmt.Errorf(`the input must be like {"project":"shop","run":"1234"}: %w`, err)
	}
	return nil
}

// Result is what the Investigate workflow returns. It is kept small and free of
// test output; the HTTP API has the whole investigation under its ID.
type Result struct {
	// Summary says in plain words what was decided.
	Summary string `json:"summary"`
	// Brief is the brief for on-call, a line to an item, with no error quoted.
	Brief []string `json:"brief,omitempty"`
	// Excused has every failure that the gate or this investigation let through, as far as a
	// history has room. MoreExcused counts the rest.
	Excused     []Excuse `json:"excused,omitempty"`
	MoreExcused int      `json:"more_excused,omitempty"`
	// Tests has the worst twenty.
	Tests []Test `json:"tests"`
	// GateAnswers has what the gate said of the run, oldest first. Of more than twenty
	// answers, those that blocked are kept first, then those that excused something. The
	// decisions in Tests are made afresh, from all of the run's uploads and today's quarantine.
	GateAnswers []GateAnswer `json:"gate_answers,omitempty"`
	// ID identifies the investigation. Several workflows can give the same one.
	ID       string `json:"id"`
	Revision int    `json:"revision"`
	// WorkflowID is the workflow that did the work, whose history tells of it.
	WorkflowID string `json:"workflow_id"`
	Status     string `json:"status"`
	Rules      string `json:"rules"`
	// Verdicts counts all of the tests by verdict.
	Verdicts map[string]int `json:"verdicts"`
	Stages   []Stage        `json:"stages"`
}

// Test is the verdict on one test.
type Test struct {
	// Test is its suite::name.
	Test    string `json:"test"`
	Verdict string `json:"verdict"`
	Why     string `json:"why"`
	// Decision is the worst decision on its failures in the run: blocking,
	// inherited or excused. DecisionReason is the rule behind that, such as
	// known_flake, and DecisionWhy says it in a sentence.
	Decision       string `json:"decision,omitempty"`
	DecisionReason string `json:"decision_reason,omitempty"`
	DecisionWhy    string `json:"decision_why,omitempty"`
	ID             string `json:"id"`
	// Causes are what may be behind it, likeliest first, such as timeout.
	Causes []string `json:"causes,omitempty"`
}

// Excuse is why one test's failures were let through.
type Excuse struct {
	Test string   `json:"test"`
	ID   string   `json:"id"`
	Envs []string `json:"envs,omitempty"`
	// Reason is the rule, such as known_flake, and Why says it in a sentence.
	Reason   string   `json:"reason"`
	Why      string   `json:"why"`
	Evidence []string `json:"evidence,omitempty"`
	// ByGate means that the gate told CI so. Otherwise only this investigation says it.
	ByGate bool `json:"by_gate"`
}

// GateAnswer is what the gate told CI at the time.
type GateAnswer struct {
	// Job is empty in an answer on the whole run.
	Job        string    `json:"job,omitempty"`
	Pass       bool      `json:"pass"`
	Summary    string    `json:"summary"`
	AnsweredAt time.Time `json:"answered_at"`
	// Decisions has a sentence on each of the worst few failures.
	Decisions []string `json:"decisions,omitempty"`
}

// Stage is how one stage ended.
type Stage struct {
	Name string `json:"name"`
	// Status is done, fallback or skipped. The last two have a Reason.
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Summary string `json:"summary"`
	// Provider is the outside service that it called, if any.
	Provider string `json:"provider,omitempty"`
}
