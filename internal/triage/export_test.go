package triage

// DueWrites is a round of the action gate for one project, without Temporal.
var DueWrites = (*Service).dueWrites
