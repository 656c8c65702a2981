package flake

// Signature is a failure with what varies from run to run masked.
type Signature struct {
	// Text is the start of what its main error says. Failures are grouped by it.
	Text string `json:"text"`
	// Errors has every error of the failure. It is nil if Text says all that is known.
	Errors []ErrorParts `json:"errors,omitempty"`
}

// Link returns a failed attempt with the signature.
func (s Signature) Link() Link { return Link{Outcome: Failed, Signature: s.Text, Errors: s.Errors} }

// ErrorParts is one error of a failure. A part of several lines joins them with line breaks.
type ErrorParts struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
	// Detail is what follows the first line: expected and actual values, a diff, a call log.
	Detail string `json:"detail,omitempty"`
	Cause  string `json:"cause,omitempty"`
	Frame  Frame  `json:"frame,omitzero"`
	// Log has the lines around the error, where nothing marks which of them are errors.
	Log string `json:"log,omitempty"`

	// Digest stands for all the parts above, in a history that has no failure text. Log then has digests too.
	Digest string `json:"digest,omitempty"`

	// Brief means that only a message was kept, so a part that is empty is unknown.
	Brief bool `json:"brief,omitempty"`
	// Unsure means that this may be something that the test printed, and no error.
	Unsure bool `json:"unsure,omitempty"`
	Gap    Gap  `json:"gap,omitempty"`
}

// Frame is where in the project's own code an error arose. It has no line
// number, which moves with every edit.
type Frame struct {
	File      string `json:"file,omitempty"`
	Function  string `json:"function,omitempty"`
	Statement string `json:"statement,omitempty"`
}

// Gap says why an error cannot be compared with others.
type Gap string

// The gaps.
const (
	NoErrorText  Gap = "no text"
	ErrorTooLong Gap = "too long"
)
