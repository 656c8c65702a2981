package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/inquest-ci/inquest/internal/flake"
)

// signAll starts working out the signature of every failure in the uploads, and
// returns a function that gives one. This goes on while rows are being written.
func (s *Store) signAll(uploads []flake.Upload) func(message string) string {
	signatures := map[string]func() string{}
	var inOrder []func() string
	for _, u := range uploads {
		for _, r := range u.Results {
			for _, a := range r.Attempts {
				if a.Outcome == flake.Failed && signatures[a.Message] == nil {
					signatures[a.Message] = sync.OnceValue(func() string { return s.signature(a.Message) })
					inOrder = append(inOrder, signatures[a.Message])
				}
			}
		}
	}
	go func() {
		for _, sign := range inOrder {
			sign()
		}
	}()
	return func(message string) string { return signatures[message]() }
}

// failureWriter stores the attempts of results that have a failed one.
type failureWriter struct {
	*tx
	sign              func(message string) string
	texts, signatures dictionary
	attempts          *table
	marked            map[int64]bool // tests known to be marked as run errors
}

func newFailureWriter(t *tx, sign func(string) string, uploads *table) *failureWriter {
	w := &failureWriter{tx: t, sign: sign, marked: map[int64]bool{}}
	w.texts = t.dictionary("failure_texts", "message output")
	w.signatures = t.dictionary("signatures", "signature")
	w.attempts = t.table("attempts", "test_id upload_id position outcome run_error duration text_id signature_id peers", uploads, w.texts.table, w.signatures.table)
	return w
}

func (w *failureWriter) save(ctx context.Context, upload int64, u *flake.Upload, testIDs []int64) error {
	peers := flake.CountPeers(u.Results, w.sign)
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
			var text, signature sql.NullInt64
			var err error
			crowd := 0
			if a.Outcome == flake.Failed {
				text.Valid, signature.Valid, crowd = true, true, peers[w.sign(a.Message)]
				if text.Int64, err = w.textID(ctx, a); err != nil {
					return err
				}
				if signature.Int64, err = signatureID(ctx, w.signatures, w.sign(a.Message)); err != nil {
					return err
				}
			}
			duration := sql.NullInt64{Int64: a.Duration.Microseconds(), Valid: a.Duration >= 0}
			if err := w.attempts.add(ctx, testIDs[i], upload, position, a.Outcome.String(), r.RunError.String(), duration, text, signature, crowd); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *failureWriter) textID(ctx context.Context, a flake.Attempt) (int64, error) {
	return w.texts.id(ctx, w.store.keys.digest(a.Message+"\x00"+a.Output), func() ([]any, error) {
		return []any{w.store.keys.pack([]byte(a.Message)), w.store.keys.pack([]byte(a.Output))}, nil
	})
}

func signatureID(ctx context.Context, signatures dictionary, signature string) (int64, error) {
	keys := &signatures.tx.store.keys
	return signatures.id(ctx, keys.digest(signature), func() ([]any, error) {
		return []any{keys.pack([]byte(signature))}, nil
	})
}

// rebuildSignatures derives the project's signatures again from its failure texts.
func (t *tx) rebuildSignatures(ctx context.Context) error {
	ok, err := changed(t.ExecContext(ctx, `UPDATE projects SET signature_version = $2 WHERE id = $1 AND signature_version < $2`, t.project, t.store.signatureVersion))
	if !ok { // another process may have been first
		return err
	}
	// Counted before the delete, so that no id is used again: a read that is under
	// way may then miss a signature, but cannot get a wrong one.
	signatures := t.dictionary("signatures", "signature")
	if _, err := signatures.wasEmpty(ctx); err != nil {
		return err
	}
	if _, err := t.ExecContext(ctx, `DELETE FROM signatures WHERE project_id = $1`, t.project); err != nil {
		return err
	}

	type row struct {
		test, upload, position int64
		signature              string
	}
	type crowd struct {
		upload    int64
		signature string
	}
	var rows []row
	var r row
	var message string
	signed, peers := map[string]string{}, map[crowd]map[int64]bool{}
	err = each(ctx, t, `
		SELECT a.test_id, a.upload_id, a.position, f.message FROM attempts a
		JOIN failure_texts f ON f.project_id = a.project_id AND f.id = a.text_id WHERE a.project_id = $1`,
		[]any{t.project}, []any{&r.test, &r.upload, &r.position, t.store.keys.text(&message)},
		func() error {
			if _, ok := signed[message]; !ok {
				signed[message] = t.store.signature(message)
			}
			r.signature = signed[message]
			key := crowd{r.upload, r.signature}
			if peers[key] == nil {
				peers[key] = map[int64]bool{}
			}
			peers[key][r.test], rows = true, append(rows, r)
			return nil
		})
	if err != nil {
		return err
	}

	update, err := t.prepared(ctx, `UPDATE attempts SET signature_id = $5, peers = $6 WHERE project_id = $1 AND test_id = $2 AND upload_id = $3 AND position = $4`)
	if err != nil {
		return err
	}
	for _, r := range rows {
		id, err := signatureID(ctx, signatures, r.signature)
		if err != nil {
			return err
		}
		if _, err := update.ExecContext(ctx, t.project, r.test, r.upload, r.position, id, len(peers[crowd{r.upload, r.signature}])); err != nil {
			return err
		}
	}
	return signatures.flush(ctx)
}
