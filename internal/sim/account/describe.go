package account

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A query is what EC2's describe calls have in common.
type query struct {
	ids     []string
	filters []types.Filter
	limit   *int32
	token   *string
}

// A listing says how one describe call treats a query.
type listing[V any] struct {
	kind    kind
	maxPage int32
	// fields give the values that each filter is matched against.
	fields map[string]func(*V) []string
	// tags is nil if the call has no tag filters.
	tags func(*V) []types.Tag
	// shown is nil if every row is.
	shown func(*V) bool
	// idFilter names the filter on ids, which spares a scan of the table.
	idFilter string
}

func one[S ~string](value S) []string { return []string{string(value)} }
func text(value *string) []string     { return one(aws.ToString(value)) }

// describe answers a query with one page, as of a slightly stale moment.
func describe[V any](a *Account, t *table[V], l listing[V], q query) ([]V, *string, error) {
	if len(q.ids) > 0 && q.limit != nil {
		return nil, nil, invalidCombination("The parameter %sIds cannot be used with the parameter maxResults", l.kind.name)
	}
	matches, err := l.matcher(q.filters)
	if err != nil {
		return nil, nil, err
	}
	moment := a.readTime()
	for _, id := range q.ids {
		if i, ok := t.position[id]; !ok || t.rows[i].at(moment) == nil {
			return nil, nil, l.kind.missing(id)
		}
	}
	rows := t.rows
	if ids := l.namedIDs(q); ids != nil {
		rows = t.only(ids)
	}
	return page(len(rows), pageRule{5, l.maxPage, l.maxPage}, q.limit, q.token, func(i int) *V {
		if view := rows[i].at(moment); view != nil && (l.shown == nil || l.shown(view)) && matches(view) {
			return view
		}
		return nil
	})
}

func (l listing[V]) namedIDs(q query) []string {
	if len(q.ids) > 0 {
		return q.ids
	}
	for _, filter := range q.filters {
		if aws.ToString(filter.Name) == l.idFilter && !slices.ContainsFunc(filter.Values, isPattern) {
			return filter.Values
		}
	}
	return nil
}

func (t *table[V]) only(ids []string) []*row[V] {
	var positions []int
	for _, id := range ids {
		if i, ok := t.position[id]; ok {
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	var rows []*row[V]
	for _, i := range slices.Compact(positions) {
		rows = append(rows, t.rows[i])
	}
	return rows
}

func isPattern(value string) bool { return strings.ContainsAny(value, "*?") }

const maxFilterValues = 200

func (l listing[V]) matcher(filters []types.Filter) (func(*V) bool, error) {
	fields := make([]func(*V) []string, len(filters))
	values := 0
	for i, filter := range filters {
		if fields[i] = l.field(aws.ToString(filter.Name)); fields[i] == nil {
			return nil, invalidValue("The filter '%s' is invalid, or the simulator does not model it", aws.ToString(filter.Name))
		}
		if values += len(filter.Values); values > maxFilterValues {
			return nil, wire.Errorf("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", maxFilterValues)
		}
	}
	return func(view *V) bool {
		for i, filter := range filters {
			if !matchesAny(filter.Values, fields[i](view)) {
				return false
			}
		}
		return true
	}, nil
}

func matchesAny(patterns, values []string) bool {
	for _, value := range values {
		for _, pattern := range patterns {
			if pattern == value || isPattern(pattern) && config.Match(pattern, value) {
				return true
			}
		}
	}
	return false
}

func (l listing[V]) field(name string) func(*V) []string {
	key, byValue := strings.CutPrefix(name, "tag:")
	if l.tags == nil || !byValue && name != "tag-key" {
		return l.fields[name]
	}
	return func(view *V) (found []string) {
		for _, tag := range l.tags(view) {
			if !byValue {
				found = append(found, *tag.Key)
			} else if *tag.Key == key {
				found = append(found, *tag.Value)
			}
		}
		return found
	}
}

// A pageRule is the page sizes that a call allows, and the one it has unasked.
type pageRule struct{ least, most, usual int32 }

// page returns those of n items that are not nil, from where token left off. A
// token is a position among all n, so it stays valid while items change.
func page[V any](n int, rule pageRule, limit *int32, token *string, item func(int) *V) ([]V, *string, error) {
	size := valueOr(limit, rule.usual)
	if size < rule.least || size > rule.most {
		return nil, nil, invalidValue("Value ( %d ) for the page size is invalid. Expecting a value from %d to %d.", size, rule.least, rule.most)
	}
	from := 0
	if aws.ToString(token) != "" {
		if _, err := fmt.Sscanf(*token, "page-%d", &from); err != nil || from < 0 {
			return nil, nil, wire.Errorf("InvalidPaginationToken", "The token is not valid.")
		}
	}
	items := []V{}
	for i := from; i < n; i++ {
		if len(items) == int(size) {
			return items, new("page-" + strconv.Itoa(i)), nil
		}
		if view := item(i); view != nil {
			items = append(items, *view)
		}
	}
	return items, nil, nil
}

// pageOf is page for items that are all at hand.
func pageOf[V any](all []V, rule pageRule, limit *int32, token *string) ([]V, *string, error) {
	return page(len(all), rule, limit, token, func(i int) *V { return &all[i] })
}

// filtered is describe for things that have no table, because they do not change.
func filtered[V any](all []V, l listing[V], q query) ([]V, *string, error) {
	matches, err := l.matcher(q.filters)
	if err != nil {
		return nil, nil, err
	}
	return pageOf(slices.DeleteFunc(all, func(view V) bool { return !matches(&view) }), pageRule{5, l.maxPage, 100}, q.limit, q.token)
}
