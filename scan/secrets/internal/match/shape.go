package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

const (
	// Beyond ASCII, only two kinds of byte are told apart.
	continuationByte = utf8.RuneSelf
	leadingByte      = continuationByte + 1

	// A state takes a few hundred bytes.
	maxStatesPerShape = 2048
	maxStates         = 64 << 10
)

var statesMade atomic.Int32

// A shape is a deterministic automaton, built as it is used, that accepts all
// that its pattern does. It accepts a little more, as it ignores \b and ^.
// It is safe for concurrent use.
type shape struct {
	prog        *syntax.Prog
	start, dead *state
	// column groups the bytes that the pattern treats alike, and sample holds
	// one byte of each group.
	column [256]uint8
	sample []byte
	// opens is set for the bytes that a match can start with.
	opens [256]bool
	// startsLine is set if a match can only start a line.
	startsLine bool

	mu     sync.Mutex
	states map[string]*state
	seen   []bool
}

type state struct {
	accepts      bool
	acceptsAtEnd bool
	// inRune is set when the last byte may have been part of a longer character.
	inRune bool
	next   []atomic.Pointer[state]
	pcs    []uint32
}

func newShape(parts []*syntax.Regexp) *shape {
	prog, err := syntax.Compile((&syntax.Regexp{Op: syntax.OpConcat, Sub: parts}).Simplify())
	if err != nil {
		panic(err)
	}
	s := &shape{prog: prog, dead: new(state), states: map[string]*state{}, seen: make([]bool, len(prog.Inst))}
	s.startsLine = parts[0].Op == syntax.OpBeginLine || parts[0].Op == syntax.OpBeginText
	s.groupBytes()
	s.start = s.newState(s.follow(nil, uint32(prog.Start)), false)
	for b, column := range s.column {
		s.opens[b] = slices.ContainsFunc(s.start.pcs, func(pc uint32) bool { return consumes(&prog.Inst[pc], s.sample[column]) })
	}
	return s
}

func (s *shape) groupBytes() {
	var tests []*syntax.Inst
	for i := range s.prog.Inst {
		inst := &s.prog.Inst[i]
		if len(inst.Rune) > 0 && !slices.ContainsFunc(tests, func(t *syntax.Inst) bool { return t.Arg == inst.Arg && slices.Equal(t.Rune, inst.Rune) }) {
			tests = append(tests, inst)
		}
	}
	columns, outcomes := map[string]uint8{}, make([]byte, len(tests))
	for b := range byte(continuationByte) {
		for i, test := range tests {
			if outcomes[i] = 0; consumes(test, b) {
				outcomes[i] = 1
			}
		}
		column, ok := columns[string(outcomes)]
		if !ok {
			column, s.sample = uint8(len(s.sample)), append(s.sample, b)
			columns[string(outcomes)] = column
		}
		s.column[b] = column
	}
	for b := continuationByte; b < len(s.column); b++ {
		s.column[b] = uint8(len(s.sample) + b>>6&1)
	}
	s.sample = append(s.sample, continuationByte, leadingByte)
}

// longest returns the length of the longest prefix of text that has the shape,
// or -1, and how many bytes it read. With no room for more states, it answers
// that all of text may have it.
func (s *shape) longest(text []byte) (length, read int) {
	at, length := s.start, -1
	for i, b := range text {
		next := at.next[s.column[b]].Load()
		if next == nil {
			if next = s.step(at, s.column[b]); next == nil {
				return len(text), i
			}
		}
		if next == s.dead {
			return length, i
		}
		if at = next; at.accepts {
			length = i + 1
		}
	}
	if at.acceptsAtEnd {
		length = len(text)
	}
	return length, len(text)
}

// nextOpening returns the first position from at on where a match could start.
func (s *shape) nextOpening(text []byte, at int) int {
	for at < len(text) && (!s.opens[text[at]] || s.startsLine && at > 0 && text[at-1] != '\n') {
		at++
	}
	return at
}

// step works out one transition. It returns nil if that takes a new state and
// there is no room.
func (s *shape) step(from *state, column byte) *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.seen)
	var pcs []uint32
	b := s.sample[column]
	for _, pc := range from.pcs {
		if inst := &s.prog.Inst[pc]; consumes(inst, b) {
			pcs = s.follow(pcs, inst.Out)
		}
		if b == continuationByte && from.inRune {
			pcs = s.follow(pcs, pc)
		}
	}
	to := s.dead
	if len(pcs) > 0 {
		slices.Sort(pcs)
		key := []byte{b / continuationByte}
		for _, pc := range pcs {
			key = binary.AppendUvarint(key, uint64(pc))
		}
		if to = s.states[string(key)]; to == nil {
			if len(s.states) >= maxStatesPerShape || statesMade.Load() >= maxStates {
				return nil
			}
			statesMade.Add(1)
			to = s.newState(pcs, b >= continuationByte)
			s.states[string(key)] = to
		}
	}
	from.next[column].Store(to)
	return to
}

func (s *shape) newState(pcs []uint32, inRune bool) *state {
	st := &state{pcs: pcs, inRune: inRune, next: make([]atomic.Pointer[state], len(s.sample))}
	for _, pc := range pcs {
		op := s.prog.Inst[pc].Op
		st.accepts = st.accepts || op == syntax.InstMatch
		st.acceptsAtEnd = st.acceptsAtEnd || op == syntax.InstEmptyWidth
	}
	return st
}

// follow adds the instructions that pc reaches without reading, short of an
// end-of-text test.
func (s *shape) follow(pcs []uint32, pc uint32) []uint32 {
	if s.seen[pc] {
		return pcs
	}
	s.seen[pc] = true
	switch inst := &s.prog.Inst[pc]; inst.Op {
	case syntax.InstFail:
		return pcs
	case syntax.InstAlt, syntax.InstAltMatch:
		return s.follow(s.follow(pcs, inst.Out), inst.Arg)
	case syntax.InstCapture, syntax.InstNop:
		return s.follow(pcs, inst.Out)
	case syntax.InstEmptyWidth:
		if syntax.EmptyOp(inst.Arg)&syntax.EmptyEndText == 0 {
			return s.follow(pcs, inst.Out)
		}
	}
	return append(pcs, pc)
}

func consumes(inst *syntax.Inst, b byte) bool {
	switch inst.Op {
	case syntax.InstRuneAny:
		return true
	case syntax.InstRuneAnyNotNL:
		return b != '\n'
	case syntax.InstRune, syntax.InstRune1:
		if b >= continuationByte {
			return inst.MatchRune(utf8.RuneError)
		}
		return inst.MatchRune(rune(b))
	}
	return false
}
