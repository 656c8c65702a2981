package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
)

// freeze returns a window as it is stored, and its hash.
func (r *keyring) freeze(w *flake.Window) (packed []byte, hash string, err error) {
	text, err := json.Marshal(w)
	return r.pack(text), fmt.Sprintf("%x", sha256.Sum256(text)), err
}

// SaveAnswer stores what the gate said with the window that it saw, and returns
// the answer as stored. If the run has one under a key that is not empty, that stands.
func (p Project) SaveAnswer(ctx context.Context, answer flake.Answer, saw *flake.Window, key string) (flake.Answer, error) {
	evidence, hash, err := p.store.keys.freeze(saw)
	if err != nil {
		return flake.Answer{}, err
	}
	answer.EvidenceHash = hash
	packed, err := p.store.keys.packJSON(answer)
	if err != nil {
		return flake.Answer{}, err
	}
	err = p.write(ctx, "save the gate's answer", func(t *tx) error {
		var first []byte
		repeated, err := found(t.QueryRowContext(ctx, `SELECT answer FROM answers WHERE project_id = $1 AND run_name = $2 AND request = $3 AND request <> ''`,
			p.id, answer.Run, key).Scan(&first))
		if err != nil {
			return err
		}
		if repeated {
			answer = flake.Answer{}
			return p.store.keys.unpackJSON(first, &answer)
		}
		if _, err = t.table("answers", "id run_name request answer evidence").append(ctx, answer.Run, key, packed, evidence); err != nil {
			return err
		}
		return t.noteNews(ctx, answer.Run, answer.AnsweredAt)
	})
	return answer, err
}

// Answers returns what the gate has said of a run, oldest first.
func (p Project) Answers(ctx context.Context, run string) ([]flake.Answer, error) {
	answers := []flake.Answer{}
	var packed []byte
	err := each(ctx, p.store.db, `SELECT answer FROM answers WHERE project_id = $1 AND run_name = $2 ORDER BY id`, []any{p.id, run}, []any{&packed},
		func() error {
			answers = append(answers, flake.Answer{})
			return p.store.keys.unpackJSON(packed, &answers[len(answers)-1])
		})
	if err != nil {
		return nil, fmt.Errorf("read the gate's answers: %w", err)
	}
	return answers, nil
}
