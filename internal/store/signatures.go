package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// signatureWriter stores a signature as two rows: its text, and its errors as JSON.
type signatureWriter struct{ dictionary }

type signatureIDs struct{ text, errors sql.NullInt64 }

func newSignatureWriter(t *tx) signatureWriter {
	return signatureWriter{t.dictionary("signatures", "signature")}
}

func (w signatureWriter) save(ctx context.Context, s flake.Signature) (ids signatureIDs, err error) {
	if ids.text, err = w.row(ctx, s.Text); err != nil || s.Errors == nil {
		return ids, err
	}
	encoded, err := json.Marshal(s.Errors)
	if err == nil {
		ids.errors, err = w.row(ctx, string(encoded))
	}
	return ids, err
}

func (w signatureWriter) row(ctx context.Context, value string) (sql.NullInt64, error) {
	keys := &w.tx.store.keys
	id, err := w.id(ctx, keys.digest(value), func() ([]any, error) { return []any{keys.pack([]byte(value))}, nil })
	return sql.NullInt64{Int64: id, Valid: true}, err
}

// upgrade brings what is derived from a project's results up to this version.
func (s *Store) upgrade(ctx context.Context, project int64) error {
	masked := false
	err := s.write(ctx, project, func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `UPDATE projects SET signature_version = $2 WHERE id = $1 AND signature_version < $2`, project, s.signatureVersion))
		if !ok { // another process may have been first
			return err
		}
		if masked, err = t.remask(ctx); err != nil {
			return err
		}
		if err := t.steadyNames(ctx); err != nil {
			return err
		}
		if err := t.recoverLogs(ctx); err != nil {
			return err
		}
		return t.rebuildSignatures(ctx)
	})
	if err != nil || !masked {
		return err
	}
	return s.dropOldValues(ctx)
}

// rebuildSignatures derives the project's signatures again from its failure texts.
func (t *tx) rebuildSignatures(ctx context.Context) error {
	// Counted before the delete, so that no id is used again: a read that is under
	// way may then miss a signature, but cannot get a wrong one.
	signatures := newSignatureWriter(t)
	if _, err := signatures.wasEmpty(ctx); err != nil {
		return err
	}
	if _, err := t.ExecContext(ctx, `DELETE FROM signatures WHERE project_id = $1`, t.project); err != nil {
		return err
	}
	byText, err := t.signTexts(ctx, signatures)
	if err != nil {
		return err
	}

	type row struct{ test, upload, position, text int64 }
	type crowd struct {
		upload    int64
		signature sql.NullInt64
	}
	var rows []row
	var r row
	peers := map[crowd]map[int64]bool{}
	err = each(ctx, t, `SELECT test_id, upload_id, position, text_id FROM attempts WHERE project_id = $1 AND text_id IS NOT NULL`,
		[]any{t.project}, []any{&r.test, &r.upload, &r.position, &r.text},
		func() error {
			key := crowd{r.upload, byText[r.text].text}
			if peers[key] == nil {
				peers[key] = map[int64]bool{}
			}
			peers[key][r.test], rows = true, append(rows, r)
			return nil
		})
	if err != nil {
		return err
	}

	update, err := t.prepared(ctx, `UPDATE attempts SET signature_id = $5, errors_id = $6, peers = $7 WHERE project_id = $1 AND test_id = $2 AND upload_id = $3 AND position = $4`)
	if err != nil {
		return err
	}
	for _, r := range rows {
		ids := byText[r.text]
		if _, err := update.ExecContext(ctx, t.project, r.test, r.upload, r.position, ids.text, ids.errors, len(peers[crowd{r.upload, ids.text}])); err != nil {
			return err
		}
	}
	return signatures.flush(ctx)
}

// signTexts stores the signature of each failure text, a batch at a time, and returns them by the text's id.
func (t *tx) signTexts(ctx context.Context, signatures signatureWriter) (map[int64]signatureIDs, error) {
	type signed struct {
		text int64
		flake.Signature
	}
	byText := map[int64]signatureIDs{}
	var id int64
	for {
		var batch []signed
		var texts signature.Texts
		var parted bool
		err := each(ctx, t, `SELECT id, message, output, parted FROM failure_texts WHERE project_id = $1 AND id > $2 ORDER BY id LIMIT 1000`,
			[]any{t.project, id}, []any{&id, t.store.keys.text(&texts.Message), t.store.keys.text(&texts.Output), &parted},
			func() error {
				texts.Output = marked(texts.Output, parted)
				batch = append(batch, signed{id, t.store.signature(texts)})
				return nil
			})
		if err != nil || len(batch) == 0 {
			return byText, err
		}
		for _, s := range batch {
			if byText[s.text], err = signatures.save(ctx, s.Signature); err != nil {
				return nil, err
			}
		}
	}
}

// marked returns a stored output with the line that says if it is not parted.
func marked(output string, parted bool) string {
	if parted || output == "" {
		return output
	}
	return signature.Unparted + output
}
