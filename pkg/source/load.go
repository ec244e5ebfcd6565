package source

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"
)

// Resources returns what is read for the topics.
func (s *State) Resources(topics ...Topic) []Resource {
	var resources []Resource
	for _, f := range s.feeds {
		if slices.Contains(topics, f.resource().Topic) {
			resources = append(resources, f.resource())
		}
	}
	return resources
}

// List fills in the topics from an API server, once.
func (s *State) List(ctx context.Context, client *Client, topics ...Topic) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range s.feeds {
		if slices.Contains(topics, f.resource().Topic) {
			group.Go(func() error {
				_, err := f.replace(client.Objects(ctx, f.resource()))
				return err
			})
		}
	}
	return group.Wait()
}

// FromObjects returns the State of a cluster that has exactly these objects. Those that we do not read are ignored.
// An object with no namespace is taken to be in the one where its kind is read.
func FromObjects(objects []Object) (*State, error) {
	s := NewState()
	for _, f := range s.feeds {
		r := f.resource()
		selector, err := labels.Parse(r.Labels)
		if err != nil {
			return nil, fmt.Errorf("selecting %s: %w", r.Plural, err)
		}
		if _, err := f.replace(func(yield func(Object, error) bool) {
			for _, object := range objects {
				if object.Namespace == "" {
					object.Namespace = r.Namespace
				}
				if r.covers(object) && selector.Matches(labels.Set(object.Labels)) && !yield(object, nil) {
					return
				}
			}
		}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (r Resource) covers(object Object) bool {
	return object.Kind == r.Kind && object.GroupVersionKind().Group == r.Group &&
		(r.Namespace == "" || r.Namespace == object.Namespace) && (r.Name == "" || r.Name == object.Name)
}
