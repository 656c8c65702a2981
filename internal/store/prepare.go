package store

import (
	"crypto/sha256"
	"iter"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// preparedUpload has what can be worked out without the database, which no other writer then waits for.
type preparedUpload struct {
	flake.Upload
	rosterKey         digest
	outcomes, details []byte // packed
	signatures        map[signature.Texts]flake.Signature
}

func (u *preparedUpload) sign(a flake.Attempt) flake.Signature {
	return u.signatures[signature.TextsOf(a)]
}

// prepareAhead prepares uploads while the rows of earlier ones are being written. It keeps only so many results ahead.
func (s *Store) prepareAhead(uploads iter.Seq[flake.Upload]) (_ iter.Seq[*preparedUpload], stop func()) {
	const resultsInBatch, remembered = 5000, 20_000
	return parallel.Ahead(func(yield func(*preparedUpload) bool) {
		known := map[signature.Texts]flake.Signature{}
		for u := range uploads {
			if len(known) > remembered {
				clear(known)
			}
			if !yield(&preparedUpload{u, rosterKey(&u), packOutcomes(u.Results), packDetails(u.Results), s.signatures(u.Results, known)}) {
				return
			}
		}
	}, func(u *preparedUpload) int { return len(u.Results) }, resultsInBatch)
}

// signatures gives those of some results' failures, and adds them to those that are known.
func (s *Store) signatures(results []flake.Result, known map[signature.Texts]flake.Signature) (own map[signature.Texts]flake.Signature) {
	for i := range results {
		for _, a := range results[i].Attempts {
			if a.Outcome != flake.Failed {
				continue
			}
			texts := signature.TextsOf(a)
			signed, ok := known[texts]
			if !ok {
				signed = s.signature(texts)
				known[texts] = signed
			}
			if own == nil {
				own = map[signature.Texts]flake.Signature{}
			}
			own[texts] = signed
		}
	}
	return own
}

// rosterKey is the same for uploads that have the same tests.
func rosterKey(u *flake.Upload) digest {
	hash := sha256.New()
	names := append(make([]byte, 0, 4096), u.Component...)
	for i := range u.Results {
		r := &u.Results[i]
		if names = append(append(append(append(names, 0), r.Suite...), 0), r.Name...); len(names) > 2048 {
			hash.Write(names)
			names = names[:0]
		}
	}
	hash.Write(names)
	return digest(hash.Sum(nil))
}
