package flake

// ActWorkflow takes an ActRequest and returns an ActResult. The dispatcher starts one for
// each write that the action gate has permitted. Started by anyone else, it writes no more.
const ActWorkflow = "Act"

// ActRequest is the input of the Act workflow.
type ActRequest struct {
	Org     string `json:"org"`
	Project string `json:"project"`
	// Write is comment, issue, fix or alert.
	Write string `json:"write"`
	// Subject is a pull request's number for a comment, and otherwise the gate's number for an incident.
	Subject string `json:"subject"`
}

// ActResult is what the Act workflow returns.
type ActResult struct {
	// Summary says in plain words what was written, or why nothing was.
	Summary string `json:"summary"`
}
