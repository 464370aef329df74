package term

// SubsetIndex holds numbered sets of terms, and finds one that a given set
// includes. Sets that start with the same terms share the work. The zero value is empty.
type SubsetIndex struct {
	next   map[*Term]*SubsetIndex
	number int
	isEnd  bool
}

// Add enters a set under a number.
func (x *SubsetIndex) Add(set []*Term, number int) {
	for _, t := range set {
		if x.next == nil {
			x.next = map[*Term]*SubsetIndex{}
		}
		if x.next[t] == nil {
			x.next[t] = &SubsetIndex{}
		}
		x = x.next[t]
	}
	if !x.isEnd {
		x.number, x.isEnd = number, true
	}
}

// Within returns the number of a smallest set all of whose terms are among the
// given ones, which must not repeat.
func (x *SubsetIndex) Within(terms []*Term) (number int, ok bool) {
	for queue := []*SubsetIndex{x}; len(queue) > 0; queue = queue[1:] {
		if queue[0].isEnd {
			return queue[0].number, true
		}
		for _, t := range terms {
			if next := queue[0].next[t]; next != nil {
				queue = append(queue, next)
			}
		}
	}
	return 0, false
}
