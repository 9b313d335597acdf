package dwarf

// Tag is the kind of an entry (7.5.3).
type Tag uint16

// The tags that digate tells apart. The zero Tag ends a list of siblings.
const (
	TagArrayType              Tag = 0x01
	TagClassType              Tag = 0x02
	TagEnumerationType        Tag = 0x04
	TagFormalParameter        Tag = 0x05
	TagLexicalBlock           Tag = 0x0b
	TagMember                 Tag = 0x0d
	TagPointerType            Tag = 0x0f
	TagReferenceType          Tag = 0x10
	TagCompileUnit            Tag = 0x11
	TagStructureType          Tag = 0x13
	TagSubroutineType         Tag = 0x15
	TagTypedef                Tag = 0x16
	TagUnionType              Tag = 0x17
	TagInheritance            Tag = 0x1c
	TagInlinedSubroutine      Tag = 0x1d
	TagPtrToMemberType        Tag = 0x1f
	TagSubrangeType           Tag = 0x21
	TagEnumerator             Tag = 0x28
	TagSubprogram             Tag = 0x2e
	TagTemplateTypeParameter  Tag = 0x2f
	TagTemplateValueParameter Tag = 0x30
	TagVariantPart            Tag = 0x33
	TagVariable               Tag = 0x34
	TagNamespace              Tag = 0x39
	TagPartialUnit            Tag = 0x3c
	TagRvalueReferenceType    Tag = 0x42
	TagCallSite               Tag = 0x48
	TagCallSiteParameter      Tag = 0x49
	TagGNUCallSite            Tag = 0x4109
	TagGNUCallSiteParameter   Tag = 0x410a
)

// Attr is an attribute that this package keeps. The values are not the
// standard's codes but indexes, and a GNU attribute shares its successor's.
type Attr uint8

// The attributes (7.5.4).
const (
	AttrName Attr = iota
	AttrLinkageName
	AttrDeclFile
	AttrDeclLine
	AttrType
	AttrAbstractOrigin
	AttrSpecification
	AttrLowPC
	AttrHighPC
	AttrRanges
	AttrLocation
	AttrConstValue
	AttrDeclaration
	AttrInline
	AttrArtificial
	AttrExternal
	AttrCallFile
	AttrCallLine
	AttrCallOrigin
	AttrCallValue
	AttrCallTailCall
	AttrFrameBase
	AttrSignature
	attrEncoding
	attrMemberLocation
	attrDataBitOffset
	attrBitOffset
	attrCallReturnPC
	attrSibling
	AttrByteSize
	AttrBitSize
	attrCount
	attrUpperBound
	attrStmtList
	attrCompDir
	attrStrOffsetsBase
	attrAddrBase
	attrRnglistsBase
	attrLoclistsBase
	attrGNURangesBase
	attrDwoName
	attrGNUDwoID
	// attrIgnored receives the values of all other attributes.
	attrIgnored
	attrSlots
)

func attrOf(code uint64) Attr {
	switch code {
	case 0x01:
		return attrSibling
	case 0x02:
		return AttrLocation
	case 0x03:
		return AttrName
	case 0x0b:
		return AttrByteSize
	case 0x0c:
		return attrBitOffset
	case 0x0d:
		return AttrBitSize
	case 0x10:
		return attrStmtList
	case 0x11:
		return AttrLowPC
	case 0x12:
		return AttrHighPC
	case 0x1b:
		return attrCompDir
	case 0x1c:
		return AttrConstValue
	case 0x20:
		return AttrInline
	case 0x2f:
		return attrUpperBound
	case 0x31:
		return AttrAbstractOrigin
	case 0x34:
		return AttrArtificial
	case 0x37:
		return attrCount
	case 0x38:
		return attrMemberLocation
	case 0x3a:
		return AttrDeclFile
	case 0x3b:
		return AttrDeclLine
	case 0x3c:
		return AttrDeclaration
	case 0x3e:
		return attrEncoding
	case 0x3f:
		return AttrExternal
	case 0x40:
		return AttrFrameBase
	case 0x47:
		return AttrSpecification
	case 0x49:
		return AttrType
	case 0x55:
		return AttrRanges
	case 0x58:
		return AttrCallFile
	case 0x59:
		return AttrCallLine
	case 0x69:
		return AttrSignature
	case 0x6b:
		return attrDataBitOffset
	case 0x6e, 0x2007:
		return AttrLinkageName
	case 0x72:
		return attrStrOffsetsBase
	case 0x73, 0x2133:
		return attrAddrBase
	case 0x74:
		return attrRnglistsBase
	case 0x76, 0x2130:
		return attrDwoName
	case 0x7d:
		return attrCallReturnPC
	case 0x7e, 0x2111:
		return AttrCallValue
	case 0x7f:
		return AttrCallOrigin
	case 0x82, 0x2115:
		return AttrCallTailCall
	case 0x8c:
		return attrLoclistsBase
	case 0x2131:
		return attrGNUDwoID
	case 0x2132:
		return attrGNURangesBase
	}
	return attrIgnored
}
