//! Every public path of release 0.1.0. That this compiles is the test: none of them may go.
#![allow(unused_imports)]

mod blame_core {
    use ::textmerge::blame_core::{
        BlameError, Change, CopyScope, Earlier, File, FileOf, History, Hunk, HunkOf, LineEdit,
        LineNumber, LinePair, Options, Pairing, ReportChange, SharedWalk, Sources, StepError,
        blame, blame_lines, coalesce, step,
    };

    const _: () = {
        {
            use BlameError::{Cycle, History, InvalidDiff, NoSuchFile, PastTheEnd, ReversedRange};
        }
        {
            use CopyScope::{AnyFile, AnyFileAtCreation, ChangedFiles};
        }
        {
            use LineEdit::{Add, Keep, Remove};
        }
        {
            use Pairing::{None, Whitespace};
        }
        {
            use Sources::{All, Changed};
        }
        let _ = (LineNumber::from_index, LineNumber::get, LineNumber::index, LineNumber::new);
        let _ = (Options::copies, Options::first_parent, Options::ignore_format, Options::moves);
    };
}

mod mergebase_core {
    use ::textmerge::mergebase_core::{
        AheadBehind, Dag, Diagram, Error, Graph, Index, Walker, merge_bases,
    };

    const _: () = {
        {
            use Error::{ConflictingParents, Cycle, TooLarge, UnknownCommit};
        }
    };
}

mod spanshift_core {
    use ::textmerge::spanshift_core::{
        ByteOffset, ChangeSet, CharOffset, ContentChange, Edit, Entry, Error, Fate, LineEnds,
        Mapped, Offset, Overlap, Policy, Position, Span, SpanId, SpanSet, Stick, TextIndex,
        TextOffset, Unit, Utf16Offset, shift_span,
    };

    const _: () = {
        {
            use Error::{
                InsideCharacter, LengthMismatch, NoSuchLine, Overflow, OverlappingEdits, PastEnd,
                PastLineEnd, Reversed,
            };
        }
        {
            use Fate::{Deleted, Edited, Intact};
        }
        {
            use LineEnds::{Any, Lf};
        }
        {
            use Overlap::{Clip, KeepStart};
        }
        {
            use Stick::{Left, Right};
        }
        {
            use Unit::{Byte, Char, Utf16};
        }
        let _ = (Policy::end, Policy::overlap, Policy::start);
        let _ = (TextIndex::convert_units, TextIndex::line, TextIndex::line_count);
        let _ = (TextIndex::new, TextIndex::text, TextIndex::with_line_ends);
        let _ = Unit::measure;
    };
}

mod textmerge {
    use ::textmerge::{
        anchor, blame_core, diff, document, formats, git, graph_file, merge, mergebase_core,
        read_limited, report, spanshift_core, write_atomically,
    };
}

mod textmerge_anchor {
    use ::textmerge::anchor::{Alignment, Error, MAX_TEXT_LEN, Placement, Status, reanchor};

    const _: () = {
        {
            use Error::{Span, TooLong};
        }
        {
            use Status::{Ambiguous, Deleted, Edited, Kept, Moved};
        }
        let _ = Alignment::new;
        let _ = Status::as_str;
    };
}

mod textmerge_diff {
    use ::textmerge::diff::{Algorithm, UnknownAlgorithm};

    const _: () = {
        {
            use Algorithm::{Histogram, Minimal, Myers, Patience};
        }
    };
}

mod textmerge_document {
    use ::textmerge::document::{AnnotatedMerge, Error, History, Merged, Origin};

    const _: () = {
        {
            use Error::{DuplicateRevision, Merge, Spans, TooLong, UnknownParent, UnknownRevision};
        }
    };
}

mod textmerge_formats {
    use ::textmerge::formats::{
        ChangedSpan, Corpus, Corrections, Error, ErrorKind, Format, Passage, ShiftOptions, Shifted,
        UnknownFormat, decode, read_and_shift, refuse_overwrite, shift, shift_corpus,
        shift_documents, shift_files, side_file,
    };

    const _: () = {
        {
            use ErrorKind::{Encoding, Io, Offset, Quote, Syntax, Texts, Unsupported};
        }
        {
            use Format::{Brat, Doccano, LabelStudio, Native, Sarif, Spacy};
        }
        let _ = (Corpus::files, Corpus::save);
        let _ = (Error::kind, Error::line, Error::path);
        let _ = ShiftOptions::review;
        let _ = (Shifted::changes, Shifted::contents, Shifted::count, Shifted::format);
        let _ = (Shifted::notes, Shifted::paths, Shifted::removed, Shifted::removed_dependents);
        let _ = Shifted::save;
    };
}

mod textmerge_git {
    use ::textmerge::git::{
        BlameFormat, BlameHunk, BlameOptions, BlameStart, BlameStyle, BlameWork, BlameWriter,
        Checkpoint, CheckpointUse, CommitDetails, CommitReader, Config, Contents, DateFormat,
        Distrust, Error, FileBlame, MergeSide, MergeStatus, MergedFile, ObjectId, OpenOptions,
        OwnershipCounter, PreparedBlame, Repository, RevisionRange, Signature, Tracked, Tracker,
        TreeBlame, TreeItem, Uncommitted, parse_date,
    };

    const _: () = {
        {
            use BlameFormat::{Annotate, Human, Incremental, LinePorcelain, Porcelain};
        }
        {
            use BlameStart::{Commit, Uncommitted};
        }
        {
            use Contents::{Bytes, File, WorkTree};
        }
        {
            use Distrust::{Incomplete, OtherHistory, OtherOptions, Unreadable};
        }
        {
            use Error::{
                AmbiguousObjectId, AmbiguousReference, DamagedCommitGraph, DamagedObject, InFile,
                InvalidConfig, InvalidObjectId, Io, LineRange, MalformedLineRange, MissingObject,
                NoRepository, NoSuchPath, NoWorkTree, NotACommit, NotAGitDir, NotAlongFirstParents,
                ObjectNotFetched, ObjectTooLarge, Other, OutsideRepository, Submodule,
                UnknownDateFormat, UnknownReference, UnknownRevision, UnmatchedPathspec,
                UntrackedPath,
            };
        }
        {
            use MergeStatus::{
                AddAdd, Binary, Clean, Content, Deleted, ModifyDelete, RenameDelete, RenameRename,
                Type,
            };
        }
        {
            use TreeItem::{Binary, Submodule, Text};
        }
        let _ = (BlameOptions::algorithm, BlameOptions::copies, BlameOptions::exclude);
        let _ = (BlameOptions::first_parent, BlameOptions::follow_renames);
        let _ = (BlameOptions::from_config, BlameOptions::grafts, BlameOptions::ignore_format);
        let _ = (BlameOptions::ignore_revision, BlameOptions::ignore_whitespace);
        let _ = (BlameOptions::indent_heuristic, BlameOptions::moves, BlameOptions::reverse_to);
        let _ = (BlameOptions::show_root, BlameOptions::since, BlameOptions::textconv);
        let _ = (BlameStyle::abbrev, BlameStyle::blank_boundary, BlameStyle::color_by_age);
        let _ = (BlameStyle::color_lines, BlameStyle::date, BlameStyle::format);
        let _ = (BlameStyle::from_config, BlameStyle::mark_ignored, BlameStyle::mark_unblamable);
        let _ = (BlameStyle::raw_time, BlameStyle::show_author, BlameStyle::show_email);
        let _ = (BlameStyle::show_name, BlameStyle::show_number, BlameStyle::show_score);
        let _ = BlameWriter::write;
        let _ = Checkpoint::parse;
        let _ = (CommitReader::encoding, CommitReader::read);
        let _ = (Config::boolean, Config::bytes, Config::conflict_style, Config::integer);
        let _ = (Config::path, Config::paths, Config::program, Config::string);
        let _ = DateFormat::format;
        let _ = MergeStatus::is_clean;
        let _ = MergedFile::blame;
        let _ = (ObjectId::as_bytes, ObjectId::is_null);
        let _ = (OpenOptions::load_config, OpenOptions::open);
        let _ = (OwnershipCounter::add, OwnershipCounter::finish);
        let _ = (PreparedBlame::line_count, PreparedBlame::text, PreparedBlame::work);
        let _ = (Repository::ahead_behind, Repository::blame_tree, Repository::commit_reader);
        let _ = (Repository::common_dir, Repository::config);
        let _ = (Repository::configured_ignore_revs_files, Repository::diagram);
        let _ = (Repository::difference, Repository::git_dir, Repository::independent);
        let _ = (Repository::is_ancestor, Repository::is_trusted, Repository::merge_base);
        let _ = (Repository::merge_bases, Repository::merge_bases_many);
        let _ = (Repository::octopus_bases, Repository::ownership_counter, Repository::prefix);
        let _ = (Repository::read_blob, Repository::read_uncommitted, Repository::work_tree);
        let _ = Repository::write_blob;
        let _ = Signature::zone_number;
        let _ = (Tracker::new, Tracker::track, Tracker::track_file);
        let _ = (TreeBlame::exclude_generated, TreeBlame::exclude_vendored, TreeBlame::files);
        let _ = (TreeBlame::is_empty, TreeBlame::len, TreeBlame::resume_from);
        let _ = TreeBlame::set_threads;
        let _ = Uncommitted::link;
    };
}

mod textmerge_graph_file {
    use ::textmerge::graph_file::{Error, parse};

    const _: () = {
        {
            use Error::{Encoding, Graph, Syntax};
        }
    };
}

mod textmerge_merge {
    use ::textmerge::merge::{
        Conflict, Error, Excerpt, Favor, Input, MAX_TEXT_LEN, Merge, MergeOptions, Region,
        RegionKind, RenderOptions, Rendered, Style,
    };

    const _: () = {
        {
            use Error::{Binary, TooLong};
        }
        {
            use Favor::{Ours, Theirs, Union};
        }
        {
            use Input::{Base, Ours, Theirs};
        }
        {
            use RegionKind::{Both, Conflict, Ours, Theirs, Unchanged, Words};
        }
        {
            use Style::{Diff3, Merge, ZealousDiff3};
        }
        let _ = Error::input;
        let _ = (Merge::render, Merge::is_clean, Merge::new, Merge::regions);
        let _ = (MergeOptions::algorithm, MergeOptions::words);
        let _ = (RenderOptions::favor, RenderOptions::marker_size, RenderOptions::style);
    };
}

mod textmerge_report {
    use ::textmerge::report::{AuthorId, Group, GroupBy, Ownership, SummaryOptions};

    const _: () = {
        {
            use GroupBy::{Author, Folder, Year};
        }
        let _ = (Ownership::groups, Ownership::new, Ownership::sole_owner_folders);
        let _ = Ownership::total;
        let _ = (SummaryOptions::group_by, SummaryOptions::sole_owner_percent);
        let _ = SummaryOptions::top;
    };
}
