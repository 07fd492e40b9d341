package profiles

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Limits on a V8 profile. V8 itself records at most 255 frames of a stack.
const (
	maxDepth  = 2000
	maxFrames = 20_000_000
)

// V8 is a CPU or heap profile in V8's own format, which unlike pprof knows when each sample was taken.
type V8 struct {
	nodes map[int]*v8Node
	order []*v8Node
	// samples holds the node of each sample, and at its time from the start.
	samples  []int
	at       []time.Duration
	interval time.Duration
	length   time.Duration
	heap     bool
}

type callFrame struct {
	FunctionName, URL string
	// Both count from 0.
	LineNumber, ColumnNumber int
}

type v8Node struct {
	ID        int
	CallFrame callFrame
	HitCount  int64
	Children  []int
	Parent    int

	parent *v8Node
	depth  int
}

type heapNode struct {
	CallFrame callFrame
	SelfSize  float64
	Children  []heapNode
}

// ParseV8 reads and checks a profile as the inspector, DevTools or Node gives it.
func ParseV8(data []byte) (*V8, error) {
	var file struct {
		Nodes              []*v8Node
		Samples            json.RawMessage
		TimeDeltas         []float64
		StartTime, EndTime float64
		Head               *heapNode
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("a V8 profile that is cut off or damaged: %w", err)
	}
	v := &V8{nodes: map[int]*v8Node{}, order: file.Nodes, length: microseconds(max(0, file.EndTime-file.StartTime)), heap: file.Head != nil}
	if v.heap {
		v.order = nil
		v.flatten(*file.Head, 0)
	} else if file.Samples != nil && json.Unmarshal(file.Samples, &v.samples) != nil {
		return nil, errors.New("the profile's samples are not a list of node ids")
	}
	if len(v.order) == 0 || slices.Contains(v.order, nil) {
		return nil, errors.New("not a V8 profile, or an empty one: it has no nodes")
	}
	if err := v.link(); err != nil {
		return nil, err
	}
	v.setTimes(file.TimeDeltas)
	return v, v.count()
}

func microseconds(us float64) time.Duration { return time.Duration(us * float64(time.Microsecond)) }

func (v *V8) flatten(node heapNode, parent int) {
	id := len(v.order) + 1
	v.order = append(v.order, &v8Node{ID: id, CallFrame: node.CallFrame, HitCount: int64(node.SelfSize), Parent: parent})
	for _, child := range node.Children {
		v.flatten(child, id)
	}
}

var errCycle = errors.New("the profile's nodes form a cycle, or one has two parents")

func (v *V8) link() error {
	for _, node := range v.order {
		if v.nodes[node.ID] != nil {
			return fmt.Errorf("the profile has two nodes numbered %d", node.ID)
		}
		v.nodes[node.ID] = node
	}
	for _, node := range v.order {
		for _, id := range node.Children {
			switch child := v.nodes[id]; {
			case child == nil:
				return fmt.Errorf("the profile names a node %d that it does not have", id)
			case child.parent != nil && child.parent != node:
				return errCycle
			default:
				child.parent = node
			}
		}
		if node.Parent != 0 && node.parent == nil {
			node.parent = v.nodes[node.Parent]
		}
	}
	return v.measureDepths()
}

func (v *V8) measureDepths() error {
	const visiting = -1
	var frames int
	var path []*v8Node
	for _, node := range v.order {
		above := node
		for path = path[:0]; above != nil && above.depth == 0; above = above.parent {
			above.depth, path = visiting, append(path, above)
		}
		depth := 0
		if above != nil {
			depth = above.depth
		}
		if depth == visiting {
			return errCycle
		}
		for _, step := range slices.Backward(path) {
			depth++
			step.depth = depth
		}
		frames += node.depth
		if node.depth > maxDepth || frames > maxFrames {
			return fmt.Errorf("the profile's stacks are past the limit of %d deep and %d frames in all", maxDepth, maxFrames)
		}
	}
	return nil
}

// setTimes sets the time that one sample stands for, which is the usual gap between two samples.
func (v *V8) setTimes(deltas []float64) {
	v.interval = time.Millisecond
	if len(deltas) == 0 || len(deltas) != len(v.samples) {
		return
	}
	var elapsed float64
	for _, delta := range deltas {
		elapsed += delta
		v.at = append(v.at, microseconds(elapsed))
	}
	slices.Sort(deltas)
	// In a light room most gaps are pauses between ticks, so only those near the shortest are looked at.
	first, _ := slices.BinarySearch(deltas, 1)
	deltas = deltas[first:]
	if len(deltas) > 0 {
		near, _ := slices.BinarySearch(deltas, 2*deltas[len(deltas)/10])
		v.interval = microseconds(deltas[(near-1)/2])
	}
}

// SampledEvery tells the profile the interval that was asked for, which stands if its samples were too sparse to show it.
func (v *V8) SampledEvery(interval time.Duration) {
	if v.interval > interval*3/2 || v.interval < interval {
		v.interval = interval
	}
}

// count trusts the list of samples over the nodes' own counts, which some writers leave out.
func (v *V8) count() error {
	if len(v.samples) > 0 {
		for _, node := range v.order {
			node.HitCount = 0
		}
	}
	for _, id := range v.samples {
		if v.nodes[id] == nil {
			return fmt.Errorf("a sample names a node %d that the profile does not have", id)
		}
		v.nodes[id].HitCount++
	}
	if !slices.ContainsFunc(v.order, func(node *v8Node) bool { return node.HitCount > 0 && isWork(node) }) {
		return errNoSamples
	}
	return nil
}

func isWork(node *v8Node) bool {
	frame := node.CallFrame
	return frame.URL != "" || frame.FunctionName != "(idle)" && frame.FunctionName != "(root)"
}
