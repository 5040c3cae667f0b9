//! Values, documents and the schema.
