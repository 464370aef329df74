package proof_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

// writeEveryKind has pyk save a proof for each combination of marks on a leaf, and of subproofs.
const writeEveryKind = `
import itertools, json, sys
from pathlib import Path
from pyk.cterm import CSubst, CTerm
from pyk.kast.inner import KApply, KSort, KToken
from pyk.kcfg import KCFG
from pyk.proof import APRProof, EqualityProof, RefutationProof

folder, true = Path(sys.argv[1]), KToken('true', 'Bool')
implications = []
for name, simplified, csubst, admitted in [('new', None, None, False), ('false', true, None, False), ('true', true, CSubst(), False), ('admitted', true, None, True)]:
    implications.append(RefutationProof('r-' + name, [], true, simplified, simplified, csubst, folder, admitted=admitted))
    implications.append(EqualityProof('e-' + name, true, true, KSort('Bool'), [], simplified, simplified, csubst, folder, admitted=admitted))
for p in implications:
    p.write_proof_data()

def save(marks, subproof):
    g = KCFG()
    for i in range(3):
        g.create_node(CTerm(KApply('<k>', KToken(str(i), 'Int'))))
    g.create_edge(1, 3, 1)
    if 'stuck' in marks: g.add_stuck(3)
    if 'vacuous' in marks: g.add_vacuous(3)
    refutations = {3: 'r-true'} if 'refuted' in marks else {}
    p = APRProof('-'.join(['p', *marks, *subproof]), g, [3] * ('terminal' in marks), 1, 3 if 'target' in marks else 2, {},
                 bounded=[3, 99] * ('bounded' in marks), admitted='admitted' in marks, proof_dir=folder,
                 node_refutations=refutations, subproof_ids=[*refutations.values(), *subproof])
    p.write_proof_data()
    return p

marks = ['terminal', 'stuck', 'vacuous', 'bounded', 'refuted', 'target', 'admitted']
proofs = [save(some, []) for n in range(3) for some in itertools.combinations(marks, n)]
proofs += [save(own, [sub]) for own in [[], ['vacuous'], ['stuck'], ['admitted']] for sub in [p.id for p in implications] + ['p', 'p-bounded']]
(folder / 'single.json').write_text(save(['terminal', 'refuted'], ['p-stuck']).json)
`

const describeFolder = `
import json, sys
from pathlib import Path
from pyk.proof import APRProof, Proof

def describe(p):
    leaves = {kind: [n.id for n in getattr(p, kind)] for kind in ['pending', 'failing']} if isinstance(p, APRProof) else {}
    return {'status': p.status.name, **{kind: ids for kind, ids in leaves.items() if ids}}

print(json.dumps([{d.name: describe(Proof.read_proof_data(d.parent, d.name)) for d in Path(f).iterdir() if d.is_dir()} for f in sys.argv[1:]]))
`

type description struct {
	Status           proof.Status
	Pending, Failing []kcfg.NodeID
}

func describe(p *proof.Proof) description {
	d := description{Status: p.Status()}
	for id := kcfg.NodeID(1); id <= 3; id++ {
		switch p.Standing(id) {
		case proof.LeafPending:
			d.Pending = append(d.Pending, id)
		case proof.LeafFailing:
			d.Failing = append(d.Failing, id)
		}
	}
	return d
}

func TestStatusIsPyksBeforeAndAfterSaving(t *testing.T) {
	t.Parallel()
	theirs, ours := t.TempDir(), t.TempDir()
	testenv.Python(t, writeEveryKind, theirs)
	dirs, err := proof.List(theirs)
	require.NoError(t, err)
	require.Greater(t, len(dirs), 70)

	got := map[string]description{}
	for _, dir := range dirs {
		p := load(t, dir)
		got[p.ID] = describe(p)
		outline, err := proof.Open(dir)
		require.NoError(t, err)
		assert.Equal(t, got[p.ID], describe(outline.Proof), p.ID)
		require.NoError(t, p.Save(ours, proof.SaveOptions{Saved: func(string) bool { return true }}))
	}
	var want []map[string]description
	require.NoError(t, json.Unmarshal(testenv.Python(t, describeFolder, theirs, ours), &want))
	assert.Equal(t, want[0], got)
	assert.Equal(t, want[0], want[1])
	assert.Equal(t, got["p-terminal-refuted-p-stuck"], describe(load(t, filepath.Join(theirs, "single.json"))))
}
