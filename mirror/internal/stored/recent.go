package stored

import "io"

// A ring holds the objects that were unpacked last, as the next deltas mostly
// rest on them. Each overwrites the oldest, so a long history makes no garbage.
type ring struct {
	data []byte
	// written counts all the bytes that data has been given.
	written int64
	slots   [1 << slotBits]slot
}

const (
	slotBits = 12
	// A ring starts small, for a few small objects.
	firstRing, fullRing = 256 << 10, 5 * MaxSize
)

type slot struct {
	at    place
	start int64
	Object
}

func (g *ring) slot(at place) *slot {
	return &g.slots[uint64(at.offset)*0x9e3779b97f4a7c15>>(64-slotBits)]
}

// get returns an object that will outlast the next call to room, which may skip
// the end of data and then take as much again.
func (g *ring) get(at place) (Object, bool) {
	s := g.slot(at)
	return s.Object, s.at == at && g.written+2*MaxSize-s.start <= fullRing
}

// room returns space for an object of at most MaxSize.
func (g *ring) room(size int) []byte {
	if g.data == nil && size <= firstRing {
		g.data = make([]byte, firstRing)
	} else if len(g.data) < fullRing && g.written+int64(size) > firstRing {
		g.data = make([]byte, fullRing)
	}
	start := int(g.written % fullRing)
	if start+size > fullRing {
		g.written, start = g.written+int64(fullRing-start), 0
	}
	g.written += int64(size)
	return g.data[start : start+size : start+size]
}

// put names the object that fills the last room.
func (g *ring) put(at place, o Object) { *g.slot(at) = slot{at, g.written - int64(len(o.Data)), o} }

// blocks reads on from a place in a pack. It keeps a few parts of the file, since
// commits, trees and blobs each lie together, and most are small.
type blocks struct {
	at   place
	kept [8]block
	// oldest is the next to be replaced.
	oldest int
}

type block struct {
	at   place
	size int
	data [16 << 10]byte
}

func (b *blocks) Read(p []byte) (int, error) {
	// A short answer spares copying what lies behind a small object.
	const most = 1 << 10
	k := b.block(place{b.at.pack, b.at.offset - b.at.offset%int64(len(block{}.data))})
	n := copy(p[:min(len(p), most)], k.data[min(int(b.at.offset-k.at.offset), k.size):k.size])
	if b.at.offset += int64(n); n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (b *blocks) block(at place) *block {
	for i := range b.kept {
		if b.kept[i].at == at {
			return &b.kept[i]
		}
	}
	k := &b.kept[b.oldest]
	k.at, b.oldest = at, (b.oldest+1)%len(b.kept)
	k.size, _ = at.pack.data.ReadAt(k.data[:], at.offset) // What is short ends the stream.
	return k
}
