package launch

// WriteWorkflow takes a WriteRequest and returns a WriteResult. The dispatcher starts one for
// each write that is due. Starting it by hand bypasses no policy check.
const WriteWorkflow = "Act"

// WriteRequest is the input of that workflow.
type WriteRequest struct {
	Org     string `json:"org"`
	Project string `json:"project"`
	// Write is comment, issue, fix, alert or investigation.
	Write string `json:"write"`
	// Subject is a pull request's number for a comment, an investigation's id for that, and otherwise a ticket's id.
	Subject string `json:"subject"`
}

// WriteResult is what that workflow returns.
type WriteResult struct {
	// Summary says in plain words what was written, or why nothing was.
	Summary string `json:"summary"`
}
