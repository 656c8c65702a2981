package repair

import "fmt"

// The kinds of flake, and of test that is none.
const (
	Victim        = "victim"
	Brittle       = "brittle"
	SecondRun     = "second_run"
	FailsAlone    = "fails_alone"
	NotReproduced = "not_reproduced"
	AlwaysFails   = "always_fails"
)

// Flake is a test, and what makes it fail. Package starter describes its public form.
type Flake struct {
	Test      string      `json:"test"`
	Suite     string      `json:"suite"`
	Name      string      `json:"name"`
	Kind      string      `json:"kind"`
	Why       string      `json:"why"`
	Polluters []string    `json:"polluters"`
	Together  bool        `json:"together,omitempty"`
	Needs     []string    `json:"needs,omitempty"`
	SecondRun bool        `json:"second_run,omitempty"`
	Race      bool        `json:"race,omitempty"`
	Load      bool        `json:"load,omitempty"`
	Reproduce string      `json:"reproduce"`
	Failures  int         `json:"failures"`
	Runs      int         `json:"runs"`
	Rate      float64     `json:"rate"`
	Diagnoses []Diagnosis `json:"diagnoses"`
}

// Diagnosis is a cause of flakiness, and the lines that point to it.
type Diagnosis struct {
	Cause  string `json:"cause"`
	Source string `json:"source"`
	Lines  []Line `json:"lines"`
}

// The sources of a diagnosis.
const (
	ByRules = "rules"
	ByModel = "model"
)

// Line is a place in the repository.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
	What string `json:"what"`
}

func (l Line) String() string { return fmt.Sprintf("%s:%d %s", l.File, l.Line, l.What) }
