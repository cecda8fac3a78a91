"""Operations on the collection that more than one face of PaSE can offer."""
