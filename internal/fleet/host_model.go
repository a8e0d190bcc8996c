package fleet

import "maps"

// HostSettings are what is chosen when a host is allocated, besides its type, zone and tags.
type HostSettings struct {
	AutoPlacement bool `json:"autoPlacement,omitempty"`
	Recovery      bool `json:"recovery,omitempty"`
	NoMaintenance bool `json:"noMaintenance,omitempty"`
}

// A HostModel is what a host passes on to one that is bought in its place.
type HostModel struct {
	HostSettings
	Tags Tags `json:"tags,omitempty"`
}

// Model leaves out the tags that are about this host alone.
func (h Host) Model() HostModel {
	return HostModel{h.HostSettings, h.Tags.Inherited().Without(func(key string) bool { return key == TagRelease || key == TagReplaces || key == TagCapacity })}
}

// ForOperation is the model of a host that an operation adds. It is marked for
// release until an instance has settled on it, so that no crash leaves it billed.
func (m HostModel) ForOperation(pool string, managed bool) HostModel {
	m.Tags = m.Tags.With(TagRelease, ReleaseIdle)
	if pool != "" {
		m.Tags[TagPool] = pool
	}
	if managed {
		m.Tags[TagManaged] = "true"
	}
	return m
}

// Model is what the hosts have in common.
func (hosts Hosts) Model() (common HostModel) {
	for i, host := range hosts {
		model := host.Model()
		if i == 0 {
			common = model
		}
		common.Recovery, common.NoMaintenance = common.Recovery && model.Recovery, common.NoMaintenance && model.NoMaintenance
		maps.DeleteFunc(common.Tags, func(key, value string) bool { return !model.Tags.Has(key) || model.Tags[key] != value })
	}
	return common
}

// ParkedTags keep the model on a parked instance, since a released host is soon no longer listed.
func (m HostModel) ParkedTags() Tags {
	if len(m.Tags) == 0 && m.HostSettings == (HostSettings{}) {
		return nil
	}
	return EncodeTags(TagParkedHost, m)
}

// A LastHost is what is remembered of the host that an instance was last on.
type LastHost struct {
	HostModel
	Failed bool `json:"failed,omitempty"`
}
