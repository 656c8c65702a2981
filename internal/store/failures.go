package store

import (
	"context"
	"database/sql"

	"github.com/inquest-ci/inquest/internal/flake"
)

// failureWriter stores the attempts of results that have a failed one.
type failureWriter struct {
	*tx
	texts      dictionary
	signatures signatureWriter
	attempts   *table
	marked     map[int64]bool // tests known to be marked as run errors
}

func newFailureWriter(t *tx, uploads *table) *failureWriter {
	w := &failureWriter{tx: t, marked: map[int64]bool{}, signatures: newSignatureWriter(t)}
	w.texts = t.dictionary("failure_texts", "message output parted")
	w.attempts = t.table("attempts", "test_id upload_id position outcome run_error duration text_id signature_id errors_id peers", uploads, w.texts.table, w.signatures.table)
	return w
}

func (w *failureWriter) save(ctx context.Context, upload int64, u *preparedUpload, testIDs []int64) error {
	peers := flake.CountPeers(u.Results, u.sign)
	for i, r := range u.Results {
		if !r.HasFailure() {
			continue
		}
		if r.RunError != 0 && !w.marked[testIDs[i]] {
			// The mark holds on every branch, and anyone can open a pull request. So that marks only its own new tests.
			trusted := u.Run.PullRequest == ""
			w.marked[testIDs[i]] = trusted
			_, err := w.ExecContext(ctx, `UPDATE tests SET run_error = TRUE WHERE project_id = $1 AND id = $2 AND (first_upload_id = $3 OR $4)`, w.project, testIDs[i], upload, trusted)
			if err != nil {
				return err
			}
		}
		for position, a := range r.Attempts {
			var text sql.NullInt64
			var ids signatureIDs
			var err error
			crowd := 0
			if a.Outcome == flake.Failed {
				signed := u.sign(a)
				text.Valid, crowd = true, peers[signed.Text]
				if text.Int64, err = w.textID(ctx, a); err != nil {
					return err
				}
				if ids, err = w.signatures.save(ctx, signed); err != nil {
					return err
				}
			}
			duration := sql.NullInt64{Int64: a.Duration.Microseconds(), Valid: a.Duration >= 0}
			if err := w.attempts.add(ctx, testIDs[i], upload, position, a.Outcome.String(), r.RunError.String(), duration, text, ids.text, ids.errors, crowd); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *failureWriter) textID(ctx context.Context, a flake.Attempt) (int64, error) {
	return w.texts.id(ctx, w.store.keys.digest(a.Message+"\x00"+a.Output), func() ([]any, error) {
		return []any{w.store.keys.pack([]byte(a.Message)), w.store.keys.pack([]byte(a.Output)), a.Output != ""}, nil
	})
}
