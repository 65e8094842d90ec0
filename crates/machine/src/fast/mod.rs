pub(crate) use crate::reference::Reference as Fast;
