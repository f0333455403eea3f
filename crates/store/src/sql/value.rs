//! The four kinds of value that a column holds, and how Rust types map onto them.

use std::borrow::Cow;

use model::{
    Audience, BlobId, EventKind, Id, Locale, Permissions, ReviewMode, Scopes, Status, TenantId,
    Time, Via,
};
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
}

impl Cell<'_> {
    pub fn to_static(&self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Int(number) => Cell::Int(*number),
            Self::Text(text) => Cell::Text(text.to_string().into()),
            Self::Blob(bytes) => Cell::Blob(bytes.to_vec().into()),
        }
    }
}

pub(crate) trait ToCell {
    fn to_cell(&self) -> Cell<'_>;
}

pub(crate) trait FromCell<'a>: Sized {
    fn from_cell(cell: Cell<'a>) -> Option<Self>;
}

/// Reads a text column as JSON.
pub(crate) struct Json<T>(pub T);

impl<T: DeserializeOwned> FromCell<'_> for Json<T> {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        let Cell::Text(text) = cell else { return None };
        serde_json::from_str(&text).ok().map(Self)
    }
}

impl ToCell for str {
    /// PostgreSQL cannot keep NUL in text, so neither database does. Users' own text is stored as JSON or bytes.
    fn to_cell(&self) -> Cell<'_> {
        Cell::Text(if self.contains('\0') {
            self.replace('\0', "\u{fffd}").into()
        } else {
            self.into()
        })
    }
}

impl FromCell<'_> for String {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        let Cell::Text(text) = cell else { return None };
        Some(text.into_owned())
    }
}

impl ToCell for [u8] {
    fn to_cell(&self) -> Cell<'_> {
        Cell::Blob(Cow::Borrowed(self))
    }
}

impl<'a> FromCell<'a> for &'a [u8] {
    fn from_cell(cell: Cell<'a>) -> Option<Self> {
        let Cell::Blob(Cow::Borrowed(bytes)) = cell else {
            return None;
        };
        Some(bytes)
    }
}

impl FromCell<'_> for Vec<u8> {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        <&[u8]>::from_cell(cell).map(Self::from)
    }
}

impl<const N: usize> ToCell for [u8; N] {
    fn to_cell(&self) -> Cell<'_> {
        Cell::Blob(Cow::Borrowed(self))
    }
}

impl<const N: usize> FromCell<'_> for [u8; N] {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        <&[u8]>::from_cell(cell)?.try_into().ok()
    }
}

impl<T: ToCell + ?Sized> ToCell for &T {
    fn to_cell(&self) -> Cell<'_> {
        (**self).to_cell()
    }
}

impl<T: ToCell> ToCell for Option<T> {
    fn to_cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Null, T::to_cell)
    }
}

impl<'a, T: FromCell<'a>> FromCell<'a> for Option<T> {
    fn from_cell(cell: Cell<'a>) -> Option<Self> {
        match cell {
            Cell::Null => Some(None),
            cell => T::from_cell(cell).map(Some),
        }
    }
}

impl ToCell for bool {
    fn to_cell(&self) -> Cell<'_> {
        Cell::Int((*self).into())
    }
}

impl FromCell<'_> for bool {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        i64::from_cell(cell).map(|number| number != 0)
    }
}

macro_rules! owners {
    ($($owner:ty),*) => {$(
        impl ToCell for $owner {
            fn to_cell(&self) -> Cell<'_> {
                (**self).to_cell()
            }
        }
    )*};
}
owners!(String, Cow<'_, str>, Vec<u8>);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl ToCell for $integer {
            fn to_cell(&self) -> Cell<'_> {
                Cell::Int(i64::try_from(*self).unwrap_or(i64::MAX))
            }
        }

        impl FromCell<'_> for $integer {
            fn from_cell(cell: Cell<'_>) -> Option<Self> {
                let Cell::Int(number) = cell else { return None };
                number.try_into().ok()
            }
        }
    )*};
}
integers!(i64, u8, u32, u64, usize);

macro_rules! wrappers {
    ($($wrapper:ident),*) => {$(
        impl ToCell for $wrapper {
            fn to_cell(&self) -> Cell<'_> {
                self.0.to_cell()
            }
        }

        impl FromCell<'_> for $wrapper {
            fn from_cell(cell: Cell<'_>) -> Option<Self> {
                FromCell::from_cell(cell).map(Self)
            }
        }
    )*};
}
wrappers!(Id, TenantId, Time, BlobId, Permissions, Scopes);

macro_rules! words {
    ($($word:ty),*) => {$(
        impl ToCell for $word {
            fn to_cell(&self) -> Cell<'_> {
                self.as_str().to_cell()
            }
        }

        impl FromCell<'_> for $word {
            fn from_cell(cell: Cell<'_>) -> Option<Self> {
                let Cell::Text(word) = cell else { return None };
                word.parse().ok()
            }
        }
    )*};
}
words!(Audience, EventKind, Locale, ReviewMode, Status, Via);
